package io.windlass.testkit.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlagTablesTest {
    private static final String HELP = """
            Usage: site [FLAG...]
              -v=N                   Verbosity. Default: 2.
                  --master, --server=URL
                                     The address, in place of
                                       --kubeconfig's.
                  --rate=N           Default: 1.5.
                  --web-threads=N    Workers. Default:
                                       10.
            """;
    private static final String PAGE = """
            | Flag | Default | Meaning |
            |---|---|---|
            | `-v N` | `2` | See `--other` |
            | `--server` | none | |
            | `--rate` | `1.5` | |
            | `--NAME-threads` | `10` | |

            | Path | Meaning |
            |---|---|
            | `--not-a-flag` | |
            """;

    @TempDir
    Path folder;

    private List<String> differences(String page) throws IOException {
        return FlagTables.differences(HELP, Files.writeString(folder.resolve("site.md"), page));
    }

    @Test
    void aTruePageHasNoDifferences() throws IOException {
        assertThat(differences(PAGE)).isEmpty();
    }

    @Test
    void aRenamedFlagShowsFromBothSides() throws IOException {
        assertThat(differences(PAGE.replace("--rate", "--pace")))
                .containsExactly("--rate is in the help, and in no table", "--pace is in site.md, and not in the help");
    }

    @Test
    void aDefaultMustMatchWhole() throws IOException {
        assertThat(differences(PAGE.replace("`10`", "`1`").replace("`1.5`", "`1`")))
                .containsExactly(
                        "--rate defaults to 1 in site.md, and not in the help",
                        "--web-threads defaults to 1 in site.md, and not in the help");
    }
}
