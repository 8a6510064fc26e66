package io.windlass.controller;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.cache.Informer;
import io.windlass.client.Client;
import io.windlass.client.RefusedException;
import io.windlass.client.RefusedException.Reason;
import io.windlass.client.Verb;
import io.windlass.json.Edits;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.Names;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.OwnerReference;
import io.windlass.resource.ResourceType;
import io.windlass.resource.Selector;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes, adopts and releases the children of the object that one reconcile is for. */
final class Children {
    /**
     * A hash of what was last applied. Without it, a field that is no longer set would look like no change. Each
     * controller has its own, or two that apply to one object would overwrite it in turns for ever.
     */
    private static final String APPLIED_BY = "windlass.io/applied-";

    /** A resource version that no object has. */
    private static final String NO_VERSION = Long.toString(Long.MAX_VALUE);

    private static final ResourceType SECRETS = new ResourceType("", "v1", "Secret", "secrets", true, false);

    private final Definition<?> definition;
    private final Metadata owner;
    private final Client client;
    private final WritePath path;
    private final Editor editor;
    private volatile boolean ownerConfirmed;

    Children(Definition<?> definition, Metadata owner, Client client, WritePath path, Editor editor) {
        this.definition = definition;
        this.owner = owner;
        this.client = client;
        this.path = path;
        this.editor = editor;
    }

    JsonObject create(Kind<?> kind, JsonObject object) {
        Metadata wanted = complete(kind, Metadata.of(object));
        JsonObject existing = cached(kind, wanted.key());
        // A namesake of another owner may be gone by now, which only the server knows.
        if (existing != null && hasSameController(existing, wanted)) {
            return editor.pin(existing);
        }
        try {
            return editor.pin(client.create(kind.raw(), object.with("metadata", wanted.json())));
        } catch (RefusedException e) {
            if (!e.is(Reason.ALREADY_EXISTS)) {
                throw e;
            }
            return editor.pin(ours(kind, client.get(kind.raw(), wanted.key()).orElseThrow(() -> e), wanted));
        }
    }

    JsonObject apply(Kind<?> kind, JsonObject object) {
        Metadata metadata = complete(kind, Metadata.of(object));
        JsonObject plain = object.with("metadata", metadata.json());
        plain = kind.resource().statusSubresource() ? plain.without("status") : plain;
        plain = kind.resource().equals(SECRETS) ? withDataAsStored(plain) : plain;
        String mark = APPLIED_BY + Names.hash(definition.name());
        JsonObject wanted = plain.with(
                "metadata",
                metadata.withAnnotation(mark, Names.hash(plain.toString())).json());

        JsonObject existing = cached(kind, metadata.key());
        JsonObject made = existing == null && wouldBeCached(kind, wanted) ? applyIfAbsent(kind, wanted) : null;
        if (made != null) {
            return editor.pin(made);
        }
        if (existing == null || !Edits.covers(existing, wanted)) {
            // The cache may lag behind, or not select, a namesake that the apply would take over.
            existing = client.get(kind.raw(), metadata.key()).orElse(null);
        }
        if (existing == null) {
            return editor.pin(client.apply(kind.raw(), wanted));
        }
        if (metadata.controller().isPresent()
                || Metadata.of(existing).controller().isPresent()) {
            ours(kind, existing, metadata);
        }
        String uid = Metadata.of(existing).uid();
        return editor.pin(
                Edits.covers(existing, wanted)
                        ? existing
                        : client.apply(kind.raw(), wanted.edit("metadata", json -> json.with("uid", uid))));
    }

    /**
     * Returns null if the name is taken. An apply that creates ignores the version that it names, and one that finds an
     * object is refused for it, so one request both asks and acts.
     */
    private @Nullable JsonObject applyIfAbsent(Kind<?> kind, JsonObject wanted) {
        try {
            return client.apply(kind.raw(), wanted.edit("metadata", json -> json.with("resourceVersion", NO_VERSION)));
        } catch (RefusedException e) {
            if (e.is(Reason.CONFLICT)) {
                return null;
            }
            throw e;
        }
    }

    /** The server moves stringData into data, so an apply of it would never look done, nor ever remove a key. */
    private static JsonObject withDataAsStored(JsonObject secret) {
        JsonObject texts = secret.object("stringData");
        JsonObject stored = secret.without("stringData");
        for (String key : texts.keys()) {
            String encoded =
                    Base64.getEncoder().encodeToString(texts.string(key).getBytes(UTF_8));
            stored = stored.edit("data", data -> data.with(key, encoded));
        }
        return stored;
    }

    List<JsonObject> claim(Kind<?> kind, Selector selector, Caches caches) {
        List<JsonObject> claimed = new ArrayList<>();
        for (JsonObject child : caches.controlledBy(kind.raw(), owner)) {
            Metadata metadata = Metadata.of(child);
            if (selector.matches(metadata)) {
                claimed.add(child);
            } else if (!owner.isDeleting()) {
                editor.updateMetadata(kind, metadata, stored -> stored.withoutOwner(owner.uid()));
            }
        }
        if (!owner.isDeleting()) {
            for (Metadata orphan : Adoption.orphans(kind, owner.namespace(), selector, caches.store(kind))) {
                claimed.add(adopt(kind, orphan));
            }
        }
        return claimed;
    }

    JsonObject adopt(Kind<?> kind, Metadata orphan) {
        // Adopted by an owner that is gone, the orphan would be collected. The cache cannot rule that out.
        ownerConfirmed = ownerConfirmed
                || client.get(definition.kind().raw(), owner.key())
                        .map(Metadata::of)
                        .filter(fresh -> fresh.uid().equals(owner.uid()) && !fresh.isDeleting())
                        .isPresent();
        if (!ownerConfirmed || (orphan.controller().isPresent() && !orphan.isControlledBy(owner))) {
            String why = ownerConfirmed ? "it has another controller" : "its would-be owner has been deleted";
            throw Editor.refusal(Verb.JSON_PATCH, kind, orphan.key(), Reason.CONFLICT, why);
        }
        return editor.updateMetadata(
                kind, orphan, stored -> stored.withOwner(OwnerReference.controlling(definition.kind(), owner)));
    }

    private Metadata complete(Kind<?> kind, Metadata given) {
        checkArgument(
                !given.name().isEmpty(),
                "a new %s needs a name, since a generated one would be doubled by a lost reply: use childName",
                kind.resource().kind());
        boolean inheritsNamespace =
                kind.resource().namespaced() && given.namespace().isEmpty();
        Metadata metadata = inheritsNamespace ? given.withNamespace(owner.namespace()) : given;
        if (!definition.owned().contains(kind.resource()) || !metadata.owners().isEmpty()) {
            return metadata;
        }
        checkArgument(
                !owner.uid().isEmpty()
                        && (owner.namespace().isEmpty() || owner.namespace().equals(metadata.namespace())),
                "%s cannot own %s %s, since an owner must exist in its child's namespace: create it through client()",
                owner.key(),
                kind,
                metadata.key());
        return metadata.withOwner(OwnerReference.controlling(definition.kind(), owner));
    }

    private boolean wouldBeCached(Kind<?> kind, JsonObject object) {
        Informer cache = path.cacheOf(kind.resource(), ObjectKey.of(object));
        return cache != null && cache.options().matches(object);
    }

    private @Nullable JsonObject cached(Kind<?> kind, ObjectKey key) {
        Informer cache = path.cacheOf(kind.resource(), key);
        return cache == null ? null : cache.store().get(key);
    }

    @CanIgnoreReturnValue
    private static JsonObject ours(Kind<?> kind, JsonObject existing, Metadata wanted) {
        if (hasSameController(existing, wanted)) {
            return existing;
        }
        String holder = Metadata.of(existing)
                .controller()
                .map(other -> "one that belongs to " + other.kind() + " " + other.name() + " (UID " + other.uid() + ")")
                .orElse("one that this controller did not make");
        throw Editor.refusal(Verb.CREATE, kind, wanted.key(), Reason.ALREADY_EXISTS, "the name is taken by " + holder);
    }

    private static boolean hasSameController(JsonObject existing, Metadata wanted) {
        return Metadata.of(existing)
                .controller()
                .map(OwnerReference::uid)
                .equals(wanted.controller().map(OwnerReference::uid));
    }
}
