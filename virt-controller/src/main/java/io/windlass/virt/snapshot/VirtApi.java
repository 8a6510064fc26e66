package io.windlass.virt.snapshot;

import io.windlass.client.Request;
import io.windlass.client.Verb;
import io.windlass.controller.Context;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.VirtualMachine;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.snapshot.FreezeState;
import io.windlass.resource.Kind;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import java.time.Duration;

/** Sends the requests that only virt-api serves. Each throws {@link ApiException} if it fails. */
@FunctionalInterface
public interface VirtApi {
    /** Reaches virt-api through the API server's aggregation layer. */
    VirtApi AGGREGATED = (context, request) -> context.client().transport().send(request);

    /** Sends one request with a reconcile's client, which refuses it if this process no longer leads. */
    void send(Context<?> context, Request request);

    /** Freezes the guest's file systems. virt-launcher thaws them by itself after {@code atMost}. */
    default void freeze(Context<?> context, ObjectKey vmi, Duration atMost) {
        send(context, action(VirtualMachineInstance.KIND, vmi, "freeze").withBody(FreezeState.request(atMost)));
    }

    /** Thaws the guest's file systems, if they are frozen. */
    default void thaw(Context<?> context, ObjectKey vmi) {
        send(context, action(VirtualMachineInstance.KIND, vmi, "unfreeze"));
    }

    /** Does what {@code virtctl stop} does. */
    default void stop(Context<?> context, ObjectKey vm) {
        send(context, action(VirtualMachine.KIND, vm, "stop"));
    }

    private static Request action(Kind<?> kind, ObjectKey key, String name) {
        ResourceType stored = kind.resource();
        ResourceType served =
                new ResourceType("subresources.kubevirt.io", "v1", stored.kind(), stored.plural(), true, false);
        return Request.of(Verb.UPDATE, served, key).withSubresource(name).withBody(JsonObject.EMPTY);
    }
}
