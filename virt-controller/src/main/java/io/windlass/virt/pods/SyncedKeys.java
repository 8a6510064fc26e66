package io.windlass.virt.pods;

import com.google.common.collect.Iterables;
import io.windlass.kubevirt.core.VirtAnnotations;
import io.windlass.resource.Metadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The labels and annotations that follow a VM's template to its running VMI, and a VMI to its pod.
 *
 * @param labels keys, or prefixes that end in {@code *}
 * @param annotations the same for annotations
 */
public record SyncedKeys(List<String> labels, List<String> annotations) {
    /** Those that are always kept in step. */
    public static final SyncedKeys STANDARD = new SyncedKeys(
            List.of(), List.of(VirtAnnotations.DESCHEDULER_EVICT, VirtAnnotations.DESCHEDULER_PREFER_NO_EVICTION));

    /** Returns these keys and some more. */
    public SyncedKeys and(List<String> moreLabels, List<String> moreAnnotations) {
        return new SyncedKeys(
                Stream.concat(labels.stream(), moreLabels.stream()).toList(),
                Stream.concat(annotations.stream(), moreAnnotations.stream()).toList());
    }

    /** Returns {@code target} with these keys set or removed as they are in {@code source}. */
    public Metadata copy(Metadata source, Metadata target) {
        Metadata result = target;
        for (String key : matching(labels, source.labels(), target.labels())) {
            result = result.withLabel(key, source.label(key).orElse(null));
        }
        for (String key : matching(annotations, source.annotations(), target.annotations())) {
            result = result.withAnnotation(key, source.annotation(key).orElse(null));
        }
        return result;
    }

    private static List<String> matching(
            List<String> patterns, Map<String, String> source, Map<String, String> target) {
        List<String> found = new ArrayList<>();
        for (String key : Iterables.concat(source.keySet(), target.keySet())) {
            for (String pattern : patterns) {
                if (matches(pattern, key)) {
                    found.add(key);
                }
            }
        }
        return found;
    }

    /** A lone star matches nothing: it would strip a pod of the labels that it is found by. */
    private static boolean matches(String pattern, String key) {
        boolean isPrefix = pattern.length() > 1 && pattern.endsWith("*");
        return isPrefix ? key.startsWith(pattern.substring(0, pattern.length() - 1)) : key.equals(pattern);
    }
}
