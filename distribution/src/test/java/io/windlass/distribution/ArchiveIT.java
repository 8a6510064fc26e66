package io.windlass.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** What the archive holds, and its launchers. */
class ArchiveIT {
    private static final Pattern LINK_OUT_OF_DOCS = Pattern.compile("]\\(\\.\\./([^)#]+)");
    private static Archive archive;

    @TempDir
    Path folder;

    @BeforeAll
    static void unpack(@TempDir Path shared) throws IOException {
        archive = Archive.unpackIn(shared);
    }

    @Test
    void itHoldsWhatAnAdministratorNeeds() {
        assertThat(List.of(
                        "LICENSE",
                        "README.md",
                        "docs/daemons.md",
                        "examples/manifests/kubevirt.yaml",
                        "cdi-controller/deploy/rbac.yaml"))
                .allSatisfy(
                        file -> assertThat(archive.root().resolve(file)).hasSameBinaryContentAs(Path.of("..", file)));
        assertThat(List.of("monitoring/dashboard.json", "monitoring/alerts.yaml"))
                .allSatisfy(file -> assertThat(archive.root().resolve(file)).hasSameBinaryContentAs(Path.of(file)));
        assertThat(archive.root().resolve("docs/manual")).doesNotExist();
    }

    @Test
    void itHoldsAllThatTheManualLinksTo() throws IOException {
        StringBuilder manual = new StringBuilder();
        try (Stream<Path> files = Files.list(archive.root().resolve("docs"))) {
            for (Path page :
                    files.filter(file -> file.toString().endsWith(".md")).toList()) {
                manual.append(Files.readString(page));
            }
        }
        assertThat(LINK_OUT_OF_DOCS.matcher(manual).results())
                .map(link -> archive.root().resolve(link.group(1)))
                .isNotEmpty()
                .allSatisfy(target -> assertThat(target).exists());
    }

    @ParameterizedTest
    @FieldSource("io.windlass.distribution.Archive#DAEMONS")
    void aLauncherRunsItsOwnDaemon(String daemon) throws IOException {
        Outcome outcome = Outcome.of(archive.command(archive.launcher(daemon), "--version"));

        assertThat(outcome.output())
                .startsWith(daemon + " " + Archive.VERSION)
                .contains(Runtime.version().toString());
        assertThat(outcome.status()).isZero();
    }

    @Test
    void aLauncherIsReachedThroughRelativeLinksAndLinkedFolders() throws IOException {
        Path bin = Files.createSymbolicLink(
                folder.resolve("linked bin"), archive.root().resolve("bin"));
        Files.createSymbolicLink(folder.resolve("second"), folder.relativize(bin.resolve("cdi-controller")));
        Files.createSymbolicLink(folder.resolve("first"), Path.of("second"));

        ProcessBuilder command = archive.command(Path.of("/bin/sh"), "first", "--version");

        assertThat(Outcome.of(command.directory(folder.toFile())).output()).startsWith("cdi-controller ");
    }

    @Test
    void argumentsAndTheExitStatusPassUnchanged() throws IOException {
        Outcome outcome = Outcome.of(archive.command(archive.launcher("virt-controller"), "--port", "* $HOME  'x'"));

        assertThat(outcome.output()).contains("* $HOME  'x'");
        assertThat(outcome.status()).isEqualTo(2);
    }

    @Test
    void theUsersJavaOptionsComeAfterOursAndAreNotFilePatterns() throws IOException {
        Files.createFile(folder.resolve("-Dpattern=file"));
        ProcessBuilder command = archive.command(archive.launcher("virt-controller"));
        command.environment()
                .put(
                        "WINDLASS_JAVA_OPTS",
                        "-Xss1m -Dpattern=* -XX:+PrintCommandLineFlags -XshowSettings:properties -version");

        assertThat(Outcome.of(command.directory(folder.toFile())).output())
                .contains("-XX:+ExitOnOutOfMemoryError", "-XX:ThreadStackSize=1024", "pattern = *");
    }

    @Test
    void referencesStaySmallOnANodeWithMuchMemory() throws IOException {
        ProcessBuilder command = archive.command(archive.launcher("virt-controller"));
        command.environment().put("WINDLASS_JAVA_OPTS", "-XX:MaxRAM=512g -XX:+PrintFlagsFinal -version");

        assertThat(Outcome.of(command).output()).containsPattern("bool UseCompressedOops += true");
    }

    @Test
    void aTrainedDaemonRunsOnTheRuntimeBesideItsJar() throws IOException {
        Path share = Files.createDirectories(folder.toRealPath().resolve("my copy/share/windlass"));
        Files.createFile(share.resolve("virt-operator.jar"));

        Files.createSymbolicLink(
                Files.createDirectories(share.resolve("runtime/bin")).resolve("java"), Path.of("/bin/echo"));
        Path launcher = Files.copy(
                archive.launcher("virt-operator"),
                Files.createDirectory(folder.resolve("my copy/bin")).resolve("virt-operator"));

        assertThat(Outcome.of(archive.command(launcher, "check")).output())
                .isEqualToIgnoringNewLines(
                        "@%1$s/jvm.options -XX:SharedArchiveFile=%1$s/virt-operator.jsa -jar %1$s/virt-operator.jar check"
                                .formatted(share));
    }

    @Test
    void trainingOverwritesNoFolder() throws IOException {
        assertRefused(archive.command(archive.launcher("sandbox"), "train", folder.toString()), "exists already");
    }

    @Test
    void withoutJavaItSaysWhatToInstall() throws IOException {
        ProcessBuilder command = archive.command(archive.launcher("sandbox"));
        command.environment().put("JAVA_HOME", folder.toString());

        assertRefused(command, "sandbox: cannot find " + folder + "/bin/java; install JDK 17");
    }

    @Test
    void aCopiedLauncherSaysToLinkInstead() throws IOException {
        Path copy = Files.copy(archive.launcher("sandbox"), folder.resolve("sandbox"));

        assertRefused(archive.command(copy), "sandbox.jar is missing; link to this launcher");
    }

    @Test
    void aPathThatJavaWouldSplitIsRefused() throws IOException {
        Path root = folder.resolve("a:b");
        Files.createFile(Files.createDirectories(root.resolve("share/windlass")).resolve("sandbox.jar"));
        Path copy = Files.copy(
                archive.launcher("sandbox"),
                Files.createDirectory(root.resolve("bin")).resolve("sandbox"));

        assertRefused(archive.command(copy), "a path without a colon");
    }

    private static void assertRefused(ProcessBuilder command, String complaint) throws IOException {
        Outcome outcome = Outcome.of(command);
        assertThat(outcome.output()).hasLineCount(1).contains(complaint);
        assertThat(outcome.status()).isOne();
    }
}
