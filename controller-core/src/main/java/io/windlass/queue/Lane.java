package io.windlass.queue;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * First in, first out within a group, with the groups taking turns. Not thread-safe.
 *
 * <p>Both orders are rings of links, each held by its last link, whose successor is the first. A turn then moves two
 * references.
 */
final class Lane<E> {
    // A group is in the map and in the ring exactly while it has elements.
    private final Map<String, Group<E>> groups = new HashMap<>();
    private @Nullable Group<E> lastGroup;

    private static final class Group<E> {
        final String name;
        Group<E> next = this;
        Link<E> last;

        Group(String name, Link<E> only) {
            this.name = name;
            this.last = only;
        }
    }

    private static final class Link<E> {
        final E element;
        Link<E> next = this;

        Link(E element) {
            this.element = element;
        }
    }

    void add(String groupName, E element) {
        Link<E> link = new Link<>(element);
        Group<E> group = groups.get(groupName);
        if (group != null) {
            link.next = group.last.next;
            group.last.next = link;
            group.last = link;
            return;
        }
        group = new Group<>(groupName, link);
        groups.put(groupName, group);
        if (lastGroup != null) {
            group.next = lastGroup.next;
            lastGroup.next = group;
        }
        lastGroup = group;
    }

    @Nullable
    E poll() {
        Group<E> behind = lastGroup;
        if (behind == null) {
            return null;
        }
        Group<E> group = behind.next;
        Link<E> first = group.last.next;
        if (first.equals(group.last)) {
            groups.remove(group.name);
            behind.next = group.next;
            lastGroup = group.equals(behind) ? null : behind;
        } else {
            group.last.next = first.next;
            lastGroup = group;
        }
        return first.element;
    }
}
