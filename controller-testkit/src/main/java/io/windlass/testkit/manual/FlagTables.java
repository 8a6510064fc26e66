package io.windlass.testkit.manual;

import static com.google.common.base.Preconditions.checkArgument;

import io.windlass.stability.Internal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Compares the flag tables of Markdown pages with a program's {@code --help}.
 *
 * <pre>{@code
 * assertThat(FlagTables.differences(help, Path.of("../docs/site-controller.md"), Path.of("../docs/daemons.md")))
 *         .isEmpty();
 * }</pre>
 *
 * <p>A flag table is one whose first heading is {@code Flag}. Its first column names flags in backticks. If it has a
 * {@code Default} column, a cell that is wholly in backticks must be what the help gives after {@code Default:}. In a
 * flag's name, an upper-case word such as {@code NAME} stands for any text.
 */
@Internal
public final class FlagTables {
    private static final Pattern HELP_ENTRY = Pattern.compile("^ {2,6}(?:\\* *)?(-[^\\s,]+(?:, -[^\\s,]+)*)(.*)$");
    private static final Pattern NAME = Pattern.compile("(?<![\\w-])--?[a-zA-Z][\\w-]*");
    private static final Pattern CODE = Pattern.compile("`([^`]*)`");

    private FlagTables() {}

    private record Entry(List<String> names, StringBuilder description) {}

    private record Row(Path page, String flag, Optional<String> standard) {
        boolean covers(Entry entry) {
            String pattern = flag.replaceAll("[A-Z]{2,}", ".+");
            return entry.names().stream().anyMatch(name -> name.matches(pattern));
        }
    }

    /**
     * Returns one line for each difference. The first page that lists a flag decides its default, so name a program's
     * own page before one that it shares. To cover commands, join their help texts.
     */
    public static List<String> differences(String help, Path... pages) {
        List<Entry> entries = entriesOf(help);
        checkArgument(!entries.isEmpty(), "the help text lists no flags");
        List<Row> rows =
                Arrays.stream(pages).flatMap(page -> rowsOf(page).stream()).toList();
        Set<String> differences = new LinkedHashSet<>();
        for (Entry entry : entries) {
            String names = String.join(", ", entry.names());
            String description = entry.description().toString().replaceAll("\\s+", "");
            Optional<Row> row =
                    rows.stream().filter(candidate -> candidate.covers(entry)).findFirst();
            if (row.isEmpty()) {
                differences.add(names + " is in the help, and in no table");
            }
            // Without spaces, since the help may wrap a line in the middle of a value.
            row.flatMap(Row::standard)
                    .filter(value -> description.contains("Default:"))
                    .filter(value -> !Pattern.compile(
                                    "Default:" + Pattern.quote(value.replace(" ", "")) + "([.,](?!\\d)|$)")
                            .matcher(description)
                            .find())
                    .ifPresent(value -> differences.add(names + " defaults to " + value + " in "
                            + row.get().page().getFileName() + ", and not in the help"));
        }
        rows.stream()
                .filter(row -> entries.stream().noneMatch(row::covers))
                .forEach(row ->
                        differences.add(row.flag() + " is in " + row.page().getFileName() + ", and not in the help"));
        return List.copyOf(differences);
    }

    private static List<Entry> entriesOf(String help) {
        List<Entry> entries = new ArrayList<>();
        StringBuilder description = new StringBuilder();
        for (String line : help.lines().toList()) {
            Matcher start = HELP_ENTRY.matcher(line);
            if (start.matches()) {
                description = new StringBuilder(start.group(2));
                entries.add(new Entry(namesIn(start.group(1).replaceAll("=[^ ]*", "")), description));
            } else if (line.startsWith("       ")) {
                description.append(line);
            } else {
                description = new StringBuilder();
            }
        }
        return entries;
    }

    private static List<Row> rowsOf(Path page) {
        List<Row> rows = new ArrayList<>();
        List<String> headings = List.of();
        for (String line : read(page)) {
            List<String> cells = Arrays.stream(line.split("(?<!\\\\)\\|"))
                    .skip(1)
                    .map(String::strip)
                    .toList();
            if (!line.startsWith("|") || cells.isEmpty()) {
                headings = List.of();
            } else if (headings.isEmpty()) {
                headings = cells;
            } else if (headings.get(0).equals("Flag")) {
                int column = headings.indexOf("Default");
                Matcher value = CODE.matcher(column > 0 && column < cells.size() ? cells.get(column) : "");
                Optional<String> standard = value.matches() ? Optional.of(value.group(1)) : Optional.empty();
                CODE.matcher(cells.get(0))
                        .results()
                        .flatMap(code -> namesIn(code.group(1)).stream())
                        .forEach(flag -> rows.add(new Row(page, flag, standard)));
            }
        }
        return rows;
    }

    private static List<String> namesIn(String text) {
        return NAME.matcher(text).results().map(MatchResult::group).toList();
    }

    private static List<String> read(Path page) {
        try {
            return Files.readAllLines(page);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read the page " + page.toAbsolutePath(), e);
        }
    }
}
