package io.windlass.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "train",
        description = "Copies the archive's daemons, with a Java runtime and class data that make them start faster.")
final class TrainCommand implements Callable<Integer> {

    @Parameters(paramLabel = "FOLDER", description = "Where the copy goes. It must not exist yet.")
    private Path folder = Path.of("");

    @Option(
            names = "--image-root",
            paramLabel = "ROOT",
            description = "The folder above FOLDER that becomes an image's root. Default: the copy runs where it is.")
    private @Nullable Path imageRoot;

    @Override
    public Integer call() throws IOException {
        Terminal terminal = new Terminal();
        TrainedCopy copy =
                TrainedCopy.begin(Project.here(), folder.toAbsolutePath().normalize());
        terminal.accept("Making a Java runtime that has only the modules that the daemons use");
        copy.linkRuntime();
        try (Sandbox sandbox = new Sandbox(copy.recording(), terminal)) {
            terminal.closeOnSignal(sandbox::close);
            sandbox.start();
            if (!SandboxCommand.tour(sandbox, terminal)) {
                SandboxCommand.keepLogs(sandbox.plane().folder(), terminal);
                return 1;
            }
            terminal.accept("Saving the classes that each daemon used");
            sandbox.stopDaemons();
            copy.saveClassData(
                    Optional.ofNullable(imageRoot)
                            .map(root -> root.toAbsolutePath().normalize()),
                    sandbox.plane().folder());
        } catch (RuntimeException e) {
            terminal.awaitExitIfSignalled();
            throw e;
        }
        terminal.accept("The trained daemons are in " + folder.resolve("bin"));
        return 0;
    }
}
