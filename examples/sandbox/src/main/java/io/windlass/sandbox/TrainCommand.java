package io.windlass.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "train",
        description = "Copies the archive's daemons, with a Java runtime and caches that make them start faster."
                + " It needs JDK 25 or later.")
final class TrainCommand implements Callable<Integer> {

    @Parameters(paramLabel = "FOLDER", description = "Where the copy goes. It must not exist yet.")
    private Path folder = Path.of("");

    @Override
    public Integer call() throws IOException {
        Terminal terminal = new Terminal();
        TrainedCopy copy = TrainedCopy.begin(Project.here(), folder.toAbsolutePath());
        terminal.accept("Making a Java runtime that has only the modules that the daemons use");
        copy.linkRuntime();
        try (Sandbox sandbox = new Sandbox(copy.recording(), terminal)) {
            terminal.closeOnSignal(sandbox::close);
            sandbox.start();
            if (!SandboxCommand.tour(sandbox, terminal)) {
                SandboxCommand.keepLogs(sandbox.plane().folder(), terminal);
                return 1;
            }
            terminal.accept("Stopping the daemons, which write their caches");
            sandbox.stopDaemons();
            copy.requireUsableCaches(sandbox.plane().folder());
        } catch (RuntimeException e) {
            terminal.awaitExitIfSignalled();
            throw e;
        }
        terminal.accept("The trained daemons are in " + folder.resolve("bin"));
        return 0;
    }
}
