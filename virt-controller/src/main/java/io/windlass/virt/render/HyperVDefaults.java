package io.windlass.virt.render;

import io.windlass.json.Json;
import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import java.util.List;
import java.util.Map;

/** What virt-api makes of a domain's Hyper-V features: one that is named is on, and so is what it depends on. */
final class HyperVDefaults {
    /** A feature and the one that it needs, in an order that lets a chain resolve in one pass. */
    private static final List<Map.Entry<String, String>> NEEDS = List.of(
            Map.entry("ipi", "vpindex"),
            Map.entry("tlbflush", "vpindex"),
            Map.entry("synictimer", "synic"),
            Map.entry("synic", "vpindex"));

    private static final JsonObject VMX = JsonObject.EMPTY.with("name", "vmx").with("policy", "require");

    private HyperVDefaults() {}

    static JsonObject apply(JsonObject domain) {
        JsonObject hyperV = domain.object("features", "hyperv");
        for (String name : hyperV.keys()) {
            hyperV = hyperV.get(name) instanceof JsonObject ? onUnlessOff(hyperV, name) : hyperV;
        }
        for (Map.Entry<String, String> need : NEEDS) {
            hyperV = hyperV.object(need.getKey()).isTrue("enabled") ? onUnlessOff(hyperV, need.getValue()) : hyperV;
        }
        JsonObject defaulted = domain.with("features", domain.object("features").with("hyperv", hyperV));
        return hyperV.object("evmcs").isTrue("enabled")
                ? defaulted.edit("cpu", HyperVDefaults::requiringVmx)
                : defaulted;
    }

    private static JsonObject onUnlessOff(JsonObject hyperV, String name) {
        return hyperV.edit(
                name, feature -> feature.with("enabled", !Json.Literal.FALSE.equals(feature.get("enabled"))));
    }

    private static JsonObject requiringVmx(JsonObject cpu) {
        JsonArray others = cpu.array("features")
                .filter(entry -> !(entry instanceof JsonObject flag
                        && flag.string("name").equals("vmx")));
        return cpu.with("features", others.plus(VMX));
    }
}
