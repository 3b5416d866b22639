import java.lang.invoke.*;
import java.nio.*;
import java.util.Arrays;

/** Variable handles on fields, array elements and views of bytes. */
public class VarHandleAccess {
    static String shared = "old";
    byte before = 1, small = 2, after = 3;
    long count;
    double level;

    public static void main(String[] args) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        VarHandleAccess o = new VarHandleAccess();
        VarHandle count = lookup.findVarHandle(VarHandleAccess.class, "count", long.class);
        long sum = 0;
        for (int n = 0; n < 2000; n++) sum += (long) count.getAndAdd(o, 1L << 32);
        System.out.println(sum);
        System.out.println(count.compareAndSet(o, 0L, 1L));

        VarHandle small = lookup.findVarHandle(VarHandleAccess.class, "small", byte.class);
        System.out.println((byte) small.getAndBitwiseOr(o, (byte) 0x80));
        System.out.println(Arrays.toString(new byte[] {o.before, o.small, o.after}));
        VarHandle level = lookup.findVarHandle(VarHandleAccess.class, "level", double.class);
        System.out.println(level.compareAndSet(o, -0.0, 1.0));
        VarHandle global = lookup.findStaticVarHandle(VarHandleAccess.class, "shared", String.class);
        System.out.println((String) global.compareAndExchange("old", "new"));
        System.out.println(shared);

        VarHandle element = MethodHandles.arrayElementVarHandle(Object[].class);
        Object[] names = new String[2];
        element.setRelease(names, 1, (Object) "second");
        System.out.println(Arrays.toString(names));
        try { element.setRelease(names, 2, (Object) "third"); } catch (IndexOutOfBoundsException e) { System.out.println(e); }
        try { element.setRelease(names, 0, (Object) o); } catch (ArrayStoreException e) { System.out.println(e); }

        byte[] bytes = new byte[6];
        MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN).set(bytes, 1, 0x01020384);
        System.out.println(Arrays.toString(bytes));
        ByteBuffer direct = ByteBuffer.allocateDirect(16).put(bytes).order(ByteOrder.LITTLE_ENDIAN);
        System.out.println(direct.getLong(1));
    }
}
