package io.windlass.examples.apps;

import io.kubernetes.client.openapi.models.V1LoadBalancerIngress;
import io.kubernetes.client.openapi.models.V1LoadBalancerStatus;
import io.kubernetes.client.openapi.models.V1Service;
import io.kubernetes.client.openapi.models.V1ServiceStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.windlass.client.RefusedException;
import io.windlass.client.RefusedException.Reason;
import io.windlass.controller.Context;
import io.windlass.controller.Manager;
import io.windlass.controller.Result;
import io.windlass.events.Event;
import io.windlass.resource.Conditions;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Selector;
import io.windlass.resource.StatusCondition;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Runs each App's pods with its present settings and Secret, and keeps its name in the DNS zone while it exists. */
final class AppController {
    /** The zone sends no events, so it is looked at again this often. */
    static final Duration RECHECK = Duration.ofMinutes(5);

    private static final List<Kind<?>> CHILDREN =
            List.of(Kinds.CONFIG_MAP, Kinds.DEPLOYMENT, Kinds.SERVICE, Kinds.POD_DISRUPTION_BUDGET);

    private final DnsZone zone;
    private final Counter rollouts;

    private AppController(DnsZone zone, Counter rollouts) {
        this.zone = zone;
        this.rollouts = rollouts;
    }

    static void register(Manager manager, DnsZone zone, int workers) {
        Counter rollouts = Counter.builder("app.rollouts")
                .description("Rollouts for a changed Secret or changed settings")
                .register(manager.meters());
        var controller = new AppController(zone, rollouts);

        var builder = manager.controller(App.KIND).workers(workers);
        for (Kind<?> child : CHILDREN) {
            manager.configureCache(child, cache -> cache.labelled(Selector.of(Children.MANAGED)));
            builder.owns(child);
        }
        builder.references(Secret.KIND, app -> List.of(app.spec().secretName()))
                .finalizer("example.com/dns", (app, context) -> controller.withdraw(context))
                // A put that timed out can land after the finalizer has gone. These two sweep it up.
                .polls(RECHECK, zone::apps)
                .whenGone((key, context) -> controller.withdraw(context))
                .reconcile(controller::reconcile);

        Gauge.builder(
                        "app.unready",
                        () -> manager.caches().list(App.KIND).stream()
                                .filter(app -> !app.isReady())
                                .count())
                .description("Apps that are not ready")
                .register(manager.meters());
    }

    private Result reconcile(App app, Context<App> context) throws IOException {
        try {
            StatusCondition pods = runPods(app, context);
            boolean published = publish(app, context);
            report(
                    app,
                    context,
                    published || !pods.isTrue() ? pods : unready("NoAddress", "The Service has no IP address yet"));
            return Result.after(RECHECK);
        } catch (RefusedException e) {
            // These last until a person acts. The others are races, which the retry settles.
            if (e.is(Reason.INVALID) || e.is(Reason.FORBIDDEN) || e.is(Reason.ALREADY_EXISTS)) {
                report(app, context, warn(context, "Refused", e.getMessage()));
            }
            throw e;
        } catch (IOException e) {
            report(app, context, warn(context, "DnsFailed", e.toString()));
            throw e;
        }
    }

    private StatusCondition runPods(App app, Context<App> context) {
        String secretName = app.spec().secretName();
        Secret secret =
                context.get(Secret.KIND, context.key().sibling(secretName)).orElse(null);
        if (secret == null) {
            // Pods that run are left alone, since new ones could not start. The Secret's arrival wakes the App.
            return warn(context, "NoSecret", "The Secret " + secretName + " does not exist");
        }
        var children = new Children(app);
        boolean rolls = context.owned(Rollout.KIND).stream()
                .anyMatch(old -> !old.revision().equals(children.revision(secret)));
        // The settings go first, or the new pods could start with the old ones.
        context.apply(Kinds.CONFIG_MAP, children.configMap());
        context.apply(Kinds.DEPLOYMENT, children.deployment(secret));
        if (rolls) {
            rollouts.increment();
            context.record(Event.normal("Rolling", "The Secret or the settings have changed"));
        }
        if (app.spec().replicas() > 1) {
            context.apply(Kinds.POD_DISRUPTION_BUDGET, children.budget());
        } else {
            context.owned(Kinds.POD_DISRUPTION_BUDGET).forEach(old -> context.delete(Kinds.POD_DISRUPTION_BUDGET, old));
        }
        // The cache already shows the apply above, so the old pods cannot pass for the new ones.
        return context.owned(Rollout.KIND).stream().anyMatch(Rollout::isComplete)
                ? StatusCondition.of(App.READY, true, "Available", "Every pod is up to date and ready")
                : unready("Progressing", "Some pods are not yet up to date and ready");
    }

    /** Returns whether the App has a record. */
    private boolean publish(App app, Context<App> context) throws IOException {
        V1Service service = context.apply(Kinds.SERVICE, new Children(app).service());
        Optional<String> address = Optional.ofNullable(service.getStatus())
                .map(V1ServiceStatus::getLoadBalancer)
                .map(V1LoadBalancerStatus::getIngress)
                .flatMap(ingress -> ingress.stream()
                        .map(V1LoadBalancerIngress::getIp)
                        .filter(Objects::nonNull)
                        .findFirst());
        context.requireLeading();
        if (address.isPresent()) {
            zone.put(context.key(), address.get());
        } else {
            // The old address may be somebody else's by now.
            zone.remove(context.key());
        }
        return address.isPresent();
    }

    private Result withdraw(Context<?> context) throws IOException {
        context.requireLeading();
        zone.remove(context.key());
        return Result.done();
    }

    private void report(App app, Context<App> context, StatusCondition ready) {
        var conditions =
                Conditions.set(app.conditions(), ready.observing(app.metadata().generation()), context.now());
        context.setStatus(new App.Status(zone.hostname(context.key()), conditions));
    }

    private static StatusCondition warn(Context<App> context, String reason, String message) {
        context.record(Event.warning(reason, message));
        return unready(reason, message);
    }

    private static StatusCondition unready(String reason, String message) {
        return StatusCondition.of(App.READY, false, reason, message);
    }
}
