package io.windlass.json;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded trees with awkward keys, text and numbers. */
final class RandomJson {
    private static final List<String> TEXTS = List.of(
            "",
            "a",
            "name",
            "a/b",
            "~0",
            "\"q\"",
            "\\",
            "line\nbreak\n",
            " lead",
            "tab\t",
            "é😀",
            "\u0001",
            "\u0085",
            "\u2028",
            "true",
            "no",
            "y",
            "null",
            "~",
            "1",
            "1e3",
            "0x1f",
            "010",
            "12:30",
            "2026-01-01",
            "<<",
            "- x",
            "#c",
            "a: b",
            "{x}");
    private static final List<String> NUMBERS = List.of("0", "-1", "3", "9007199254740993", "1.5", "-0.25");

    private RandomJson() {}

    static JsonObject object(Random random, int depth) {
        JsonObject object = JsonObject.EMPTY;
        for (int i = random.nextInt(5); i > 0; i--) {
            object = object.with(pick(random, TEXTS), value(random, depth - 1));
        }
        return object;
    }

    static Json value(Random random, int depth) {
        return switch (random.nextInt(depth > 0 ? 7 : 4)) {
            case 0 -> Json.of(pick(random, TEXTS));
            case 1 -> new Json.Numeric(pick(random, NUMBERS));
            case 2 -> Json.of(random.nextBoolean());
            case 3 -> Json.Literal.NULL;
            case 4 ->
                JsonArray.of(Stream.generate(() -> value(random, depth - 1))
                        .limit(random.nextInt(4))
                        .toList());
            default -> object(random, depth);
        };
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
