package io.windlass.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.connect.Connection;
import io.windlass.connect.ConnectionException;
import io.windlass.json.Amount;
import io.windlass.json.Json;
import io.windlass.json.JsonException;
import io.windlass.json.Yaml;
import io.windlass.resource.Selector;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What Jazzer holds each parser to: any input is either refused with the documented exception, or read to a value that
 * survives printing. {@code .ci/fuzz} names the parser in the property {@code windlass.parser}.
 */
public enum Parser {
    JSON {
        @Override
        boolean accepts(byte[] input) {
            String text = new String(input, UTF_8);
            Json value;
            try {
                value = Json.parse(text);
            } catch (JsonException refused) {
                return false;
            }
            assertThat(Json.parse(value.toString())).isEqualTo(value);
            return true;
        }
    },
    YAML {
        @Override
        boolean accepts(byte[] input) throws IOException {
            List<Yaml.Document> documents;
            try {
                documents = Yaml.documents(new ByteArrayInputStream(input));
            } catch (JsonException refused) {
                return false;
            }
            for (Yaml.Document document : documents) {
                assertThat(Json.parse(document.value().toString())).isEqualTo(document.value());
                Json printable = Json.parse(
                        LONE_SURROGATE.matcher(document.value().toString()).replaceAll("$1\ufffd"));
                assertThat(Yaml.documents(Yaml.print(document.value())))
                        .extracting(Yaml.Document::value)
                        .containsExactly(printable);
            }
            return true;
        }
    },
    QUANTITY {
        @Override
        boolean accepts(byte[] input) {
            Amount amount;
            try {
                amount = Amount.parse(new String(input, UTF_8));
            } catch (IllegalArgumentException refused) {
                return false;
            }
            assertThat(Amount.parse(amount.toString())).isEqualTo(amount).hasSameHashCodeAs(amount);
            assertThat(Amount.of(amount.toQuantity())).isEqualTo(amount);
            return true;
        }
    },
    SELECTOR {
        @Override
        boolean accepts(byte[] input) {
            Selector selector;
            try {
                selector = Selector.parse(new String(input, UTF_8));
            } catch (IllegalArgumentException refused) {
                return false;
            }
            assertThat(Selector.parse(selector.toString())).isEqualTo(selector);
            return true;
        }
    },
    /** Finding a connection opens none, and runs no exec plugin. */
    KUBECONFIG {
        @Override
        boolean accepts(byte[] input) throws IOException {
            Path file = Files.write(Files.createTempFile("kubeconfig", ""), input);
            try {
                Connection found = Connection.finder()
                        .environment(Map.of())
                        .kubeconfig(file)
                        .find();
                assertThat(found.server()).matches("https?://.+");
                return true;
            } catch (ConnectionException refused) {
                return false;
            } finally {
                Files.delete(file);
            }
        }
    };

    /** In printed JSON, which escapes no other surrogate. The group passes over escaped backslashes. */
    private static final Pattern LONE_SURROGATE = Pattern.compile("(?<!\\\\)((?:\\\\\\\\)*)\\\\ud[89a-f]..");

    abstract boolean accepts(byte[] input) throws IOException;

    /** Jazzer's entry point. */
    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        valueOf(System.getProperty("windlass.parser").toUpperCase(Locale.ROOT)).accepts(input);
    }
}
