package io.windlass.testkit.simulation;

import com.google.common.collect.ImmutableSet;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.OwnerReference;
import io.windlass.testkit.fake.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Keeps track of what the controllers under test have made, to count look-alike children and ownerless objects. */
final class Offspring {
    private static final ImmutableSet<String> FINISHED = ImmutableSet.of("Succeeded", "Failed");

    private final List<Kind<?>> reconciled;
    private final Map<String, Made> byUid = new LinkedHashMap<>();
    private boolean sawDeletion;

    private record Made(JsonObject first, JsonObject latest) {}

    /**
     * Objects that may be too many, which only a run without faults can tell.
     *
     * @param group the same for the same objects in any run
     * @param areAlike false for all of an owner's children of one kind, whatever they hold
     */
    record Suspects(Check check, String group, List<String> names, boolean areAlike) {}

    Offspring(List<Kind<?>> reconciled) {
        this.reconciled = reconciled;
    }

    void observe(Write write) {
        JsonObject after = write.after().orElse(null);
        if (after == null) {
            write.before().ifPresent(before -> byUid.remove(Metadata.of(before).uid()));
            sawDeletion |= reconciled.stream().anyMatch(write::is);
        } else if (write.before().isEmpty() && World.isReplica(write.writer())) {
            byUid.put(Metadata.of(after).uid(), new Made(after, after));
        } else {
            byUid.computeIfPresent(Metadata.of(after).uid(), (uid, made) -> new Made(made.first(), after));
        }
    }

    boolean sawDeletion() {
        return sawDeletion;
    }

    List<Suspects> suspects() {
        Map<String, List<String>> ownerless = new LinkedHashMap<>();
        Map<String, List<JsonObject>> siblings = new LinkedHashMap<>();
        for (Made made : byUid.values()) {
            Metadata metadata = Metadata.of(made.latest());
            String kind = made.first().string("kind");
            // A failed attempt stays beside the next one, which looks just like it.
            boolean isOver = metadata.isDeleting()
                    || FINISHED.contains(made.latest().object("status").string("phase"));
            if (metadata.owners().isEmpty()
                    && Metadata.of(made.first()).owners().isEmpty()) {
                ownerless
                        .computeIfAbsent(kind + " without an owner", unused -> new ArrayList<>())
                        .add(metadata.key().toString());
            } else if (!isOver && !metadata.owners().isEmpty()) {
                OwnerReference owner =
                        metadata.controller().orElse(metadata.owners().get(0));
                String group =
                        kind + " of " + owner.kind() + " " + metadata.key().sibling(owner.name());
                siblings.computeIfAbsent(group, unused -> new ArrayList<>()).add(made.first());
            }
        }
        List<Suspects> suspects = new ArrayList<>();
        siblings.forEach((group, children) -> {
            List<String> alike = children.size() > 1 ? mostAlike(children) : List.of();
            if (alike.size() > 1) {
                suspects.add(new Suspects(Check.NO_CHILD_DOUBLED, group, alike, true));
            }
            suspects.add(new Suspects(
                    Check.NO_CHILD_DOUBLED,
                    "every " + group,
                    children.stream().map(child -> Metadata.of(child).name()).toList(),
                    false));
        });
        ownerless.forEach((group, names) -> suspects.add(new Suspects(Check.NO_CHILD_ORPHANED, group, names, true)));
        return suspects;
    }

    private static List<String> mostAlike(List<JsonObject> children) {
        // One child's name may also be a label's value on all of them, so each loses the names of all, longest first.
        Pattern names = Pattern.compile(children.stream()
                .map(child -> Metadata.of(child).name())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(Pattern::quote)
                .collect(Collectors.joining("|")));
        Map<String, List<String>> byContent = new LinkedHashMap<>();
        for (JsonObject child : children) {
            Metadata metadata = Metadata.of(child);
            JsonObject labelled = child.with("metadata", metadata.json().object("labels"));
            String content = names.matcher(labelled.toString()).replaceAll("");
            byContent.computeIfAbsent(content, unused -> new ArrayList<>()).add(metadata.name());
        }
        return Collections.max(byContent.values(), Comparator.comparingInt(List::size));
    }
}
