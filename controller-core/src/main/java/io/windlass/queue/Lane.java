package io.windlass.queue;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** First in, first out within a group, with the groups taking turns. Not thread-safe. */
final class Lane<E> {
    // A group is in both collections exactly while it has elements.
    private final Map<String, Group<E>> groups = new HashMap<>();
    private final Deque<Group<E>> turns = new ArrayDeque<>();

    private record Group<E>(String name, Deque<E> elements) {}

    void add(String groupName, E element) {
        Group<E> group = groups.get(groupName);
        if (group == null) {
            group = new Group<>(groupName, new ArrayDeque<>(2));
            groups.put(groupName, group);
            turns.addLast(group);
        }
        group.elements().addLast(element);
    }

    @Nullable
    E poll() {
        Group<E> group = turns.pollFirst();
        if (group == null) {
            return null;
        }
        E element = group.elements().removeFirst();
        if (group.elements().isEmpty()) {
            groups.remove(group.name());
        } else {
            turns.addLast(group);
        }
        return element;
    }
}
