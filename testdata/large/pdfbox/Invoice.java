import java.io.File;
import java.nio.file.Files;
import java.util.Arrays;
import org.apache.pdfbox.multipdf.PDFMergerUtility;
import org.apache.pdfbox.pdmodel.*;
import org.apache.pdfbox.pdmodel.encryption.*;
import org.apache.pdfbox.pdmodel.font.PDType1Font;
import org.apache.pdfbox.text.PDFTextStripper;

/** Writes a PDF, merges it with itself, encrypts that, and reads the text back. */
public class Invoice {
    public static void main(String[] args) throws Exception {
        File plain = new File("invoice.pdf"), locked = new File("locked.pdf");
        try (var document = new PDDocument()) {
            for (int number = 1; number <= 20; number++) writePage(document, number);
            document.setDocumentId(1L);
            document.save(plain);
        }
        System.out.println(plain.length() + " bytes, hash " + Arrays.hashCode(Files.readAllBytes(plain.toPath())));
        try (var document = PDDocument.load(plain); var copy = PDDocument.load(plain)) {
            new PDFMergerUtility().appendDocument(document, copy);
            var policy = new StandardProtectionPolicy("owner", "reader", new AccessPermission());
            policy.setEncryptionKeyLength(256);
            document.protect(policy);
            document.save(locked);
        }
        try (var document = PDDocument.load(locked, "reader")) {
            String text = new PDFTextStripper().getText(document);
            System.out.println(document.getNumberOfPages() + " pages, hash " + text.hashCode());
            text.lines().limit(3).forEach(System.out::println);
        }
    }

    static void writePage(PDDocument document, int number) throws Exception {
        var page = new PDPage();
        document.addPage(page);
        try (var content = new PDPageContentStream(document, page)) {
            content.setNonStrokingColor(java.awt.Color.DARK_GRAY);
            content.beginText();
            content.setFont(PDType1Font.HELVETICA, 11);
            content.newLineAtOffset(60, 740);
            for (int line = 1; line <= 40; line++) {
                content.showText("Item " + number + "." + line + ": " + number * line * 37 % 1000 + " cents");
                content.newLineAtOffset(0, -16);
            }
            content.endText();
        }
    }
}
