package io.windlass.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Replays the inputs that Jazzer starts from. One that found a fault is kept, as {@code refused-*} if it is bad input. */
class ParserTest {
    private static final Path INPUTS = Path.of("src/test/resources/io/windlass/fuzz");

    @ParameterizedTest
    @EnumSource
    void eachKeptInputIsReadOrRefused(Parser parser) throws IOException {
        List<Path> inputs;
        try (Stream<Path> files = Files.list(INPUTS.resolve(parser.name().toLowerCase(Locale.ROOT)))) {
            inputs = files.toList();
        }
        assertThat(inputs).isNotEmpty();
        for (Path input : inputs) {
            assertThat(parser.accepts(Files.readAllBytes(input)))
                    .as("%s", input)
                    .isEqualTo(!input.getFileName().toString().startsWith("refused-"));
        }
    }
}
