package io.windlass.examples.website;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WebsiteLengthTest {
    @Test
    void theControllerFitsInThirtyLines() throws IOException {
        String source = Files.readString(Path.of("src/main/java/io/windlass/examples/website/WebsiteController.java"));
        Stream<String> code = source.replaceAll("(?s)/\\*.*?\\*/", "")
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("//") && !line.startsWith("import "));
        assertThat(code).hasSizeBetween(10, 30);
    }
}
