import java.io.*;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.ss.usermodel.*;

/** Writes a spreadsheet, reads it back, and works out its formulas. */
public class Budget {
    static final int ROWS = 5000;

    public static void main(String[] args) throws Exception {
        try (var book = new HSSFWorkbook(); var out = new FileOutputStream("budget.xls")) {
            fill(book.createSheet("Budget"));
            book.write(out);
        }
        try (Workbook read = WorkbookFactory.create(new File("budget.xls"))) {
            FormulaEvaluator formulas = read.getCreationHelper().createFormulaEvaluator();
            for (Cell cell : read.getSheet("Budget").getRow(ROWS)) {
                System.out.println(cell.getCellFormula() + " = " + new DataFormatter().formatCellValue(cell, formulas));
            }
        }
    }

    static void fill(Sheet sheet) {
        for (int i = 0; i < ROWS; i++) {
            Row row = sheet.createRow(i);
            row.createCell(0).setCellValue("team " + i % 7);
            row.createCell(1).setCellValue(i * 37 % 501 / 4.0);
            row.createCell(2).setCellFormula("ROUND(B" + (i + 1) + "*1.19,2)");
        }
        Row totals = sheet.createRow(ROWS);
        totals.createCell(0).setCellFormula("SUM(C1:C5000)");
        totals.createCell(1).setCellFormula("SUMIF(A1:A5000,\"team 3\",B1:B5000)");
        totals.createCell(2).setCellFormula("TEXT(DATE(2020,2,30),\"yyyy-mm-dd\")");
    }
}
