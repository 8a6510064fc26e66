package io.windlass.daemon;

import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Settings from the environment. */
final class Variables {
    private static final String PREFIX = "WINDLASS_";

    private Variables() {}

    /** Returns the variables that set an option, strongest first. A command's options have only those they declare. */
    static List<String> namesOf(CommandSpec command, OptionSpec option) {
        List<String> names = new ArrayList<>();
        if (command.parent() == null && !option.usageHelp() && !option.versionHelp()) {
            names.add(PREFIX
                    + Setting.flagOf(option)
                            .replaceFirst("^-+", "")
                            .replace('-', '_')
                            .toUpperCase(Locale.ROOT));
        }
        names.addAll(declaredFor(option));
        return names;
    }

    static List<String> declaredFor(OptionSpec option) {
        Environment own =
                option.userObject() instanceof AnnotatedElement field ? field.getAnnotation(Environment.class) : null;
        return own == null ? List.of() : List.of(own.value());
    }

    static List<Setting> read(CommandSpec command, Map<String, String> environment) {
        List<Setting> settings = new ArrayList<>();
        for (OptionSpec option : command.options()) {
            namesOf(command, option).stream()
                    .filter(name -> !environment.getOrDefault(name, "").isEmpty())
                    .findFirst()
                    .ifPresent(name ->
                            settings.add(new Setting(option, environment.getOrDefault(name, ""), "variable " + name)));
        }
        return settings;
    }

    /** An unknown variable may be meant for another program, so even a near miss is only worth a warning. */
    static List<String> nearMisses(CommandSpec command, Map<String, String> environment) {
        List<String> ours = environment.keySet().stream()
                .filter(name -> name.startsWith(PREFIX))
                .sorted()
                .toList();
        if (ours.isEmpty()) {
            return List.of();
        }
        List<String> known = command.options().stream()
                .flatMap(option -> namesOf(command, option).stream())
                .filter(name -> name.startsWith(PREFIX))
                .map(name -> name.substring(PREFIX.length()))
                .toList();
        List<String> warnings = new ArrayList<>();
        for (String name : ours) {
            String bare = name.substring(PREFIX.length());
            String hint = known.contains(bare) ? "" : Spelling.hint(bare, known);
            if (!hint.isEmpty()) {
                warnings.add("variable " + name + " has no effect" + hint.replace("mean ", "mean " + PREFIX));
            }
        }
        return warnings;
    }
}
