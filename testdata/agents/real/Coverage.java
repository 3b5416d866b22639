import java.io.File;
import org.jacoco.core.analysis.*;
import org.jacoco.core.tools.ExecFileLoader;

/** Prints the coverage that a file of JaCoCo's holds for one class file. */
public class Coverage {
    public static void main(String[] args) throws Exception {
        var loader = new ExecFileLoader();
        loader.load(new File(args[0]));
        var builder = new CoverageBuilder();
        new Analyzer(loader.getExecutionDataStore(), builder).analyzeAll(new File(args[1]));
        for (IClassCoverage c : builder.getClasses()) {
            for (IMethodCoverage m : c.getMethods()) System.out.println(m.getName() + " " + m.getInstructionCounter() + " " + m.getBranchCounter());
        }
    }
}
