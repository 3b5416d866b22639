import java.awt.*;
import java.awt.color.ColorSpace;
import java.awt.font.TextLayout;
import java.awt.geom.AffineTransform;
import java.awt.image.*;
import java.io.*;
import java.util.Arrays;
import javax.imageio.ImageIO;

/** Uses each of the JDK's libraries for drawing without a screen, and prints digests of the pixels. */
public class Drawing {
    static void show(String what, BufferedImage image) {
        int width = image.getWidth(), height = image.getHeight();
        System.out.println(what + " " + Arrays.hashCode(image.getRGB(0, 0, width, height, null, 0, width)));
    }

    public static void main(String[] args) throws Exception {
        BufferedImage image = new BufferedImage(120, 40, BufferedImage.TYPE_INT_RGB);
        Graphics2D g = image.createGraphics();
        g.setColor(Color.ORANGE);
        g.fillOval(2, 2, 100, 30);
        show("shapes", image);

        g.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        g.setColor(new Color(0, 0, 255, 128));
        g.drawString("hello", 10, 20);
        new TextLayout("\u0633\u0644\u0627\u0645 fi", g.getFont(), g.getFontRenderContext()).draw(g, 50, 30);
        show("text", image);

        for (String format : new String[] {"jpg", "png", "gif"}) {
            var file = new ByteArrayOutputStream();
            ImageIO.write(image, format, file);
            show(format, ImageIO.read(new ByteArrayInputStream(file.toByteArray())));
        }
        show("colour", new ColorConvertOp(ColorSpace.getInstance(ColorSpace.CS_GRAY), null).filter(image, null));
        show("blur", new ConvolveOp(new Kernel(2, 2, new float[] {.25f, .25f, .25f, .25f})).filter(image, null));
        show("turn", new AffineTransformOp(AffineTransform.getRotateInstance(.3), AffineTransformOp.TYPE_BICUBIC).filter(image, null));
    }
}
