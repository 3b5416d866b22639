import java.io.*;

/** Reads pairs of doubles and writes what each StrictMath function makes of them. */
public class Oracle {
    public static void main(String[] args) throws IOException {
        var in = java.nio.ByteBuffer.wrap(System.in.readAllBytes());
        var out = new DataOutputStream(new BufferedOutputStream(System.out, 1 << 16));
        while (in.hasRemaining()) {
            double x = in.getDouble(), y = in.getDouble();
            for (double result : new double[] {
                StrictMath.sin(x), StrictMath.cos(x), StrictMath.tan(x),
                StrictMath.asin(x), StrictMath.acos(x), StrictMath.atan(x),
                StrictMath.log(x), StrictMath.log10(x), StrictMath.log1p(x), StrictMath.expm1(x),
                StrictMath.sinh(x), StrictMath.cosh(x), StrictMath.tanh(x),
                StrictMath.atan2(x, y), StrictMath.IEEEremainder(x, y),
            }) out.writeDouble(result);
        }
        out.flush();
    }
}
