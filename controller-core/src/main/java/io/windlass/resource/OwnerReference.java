package io.windlass.resource;

import io.windlass.json.Codec;
import io.windlass.json.JsonObject;

/**
 * One entry of an object's owners.
 *
 * @param controller whether this owner manages the object; at most one may
 * @param blockOwnerDeletion whether a foreground deletion of the owner waits for the object. Some clusters let only
 *     those set it who may update the owner's {@code finalizers} subresource
 */
public record OwnerReference(
        String apiVersion, String kind, String name, String uid, boolean controller, boolean blockOwnerDeletion) {
    /** Returns the reference by which {@code owner} controls a child. */
    public static OwnerReference controlling(Kind<?> kind, Metadata owner) {
        ResourceType type = kind.resource();
        return new OwnerReference(type.apiVersion(), type.kind(), owner.name(), owner.uid(), true, true);
    }

    /** Returns whether the owner is of this kind, in any version. */
    public boolean is(Kind<?> other) {
        String group = apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
        return kind.equals(other.resource().kind())
                && group.equals(other.resource().group());
    }

    static OwnerReference read(JsonObject json) {
        return new OwnerReference(
                json.string("apiVersion"),
                json.string("kind"),
                json.string("name"),
                json.string("uid"),
                json.isTrue("controller"),
                json.isTrue("blockOwnerDeletion"));
    }

    JsonObject write() {
        JsonObject json = Codec.encodeObject(this);
        json = controller ? json : json.without("controller");
        return blockOwnerDeletion ? json : json.without("blockOwnerDeletion");
    }
}
