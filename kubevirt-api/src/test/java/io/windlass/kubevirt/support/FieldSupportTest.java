package io.windlass.kubevirt.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FieldSupportTest {
    private static final FieldSupport DISK =
            FieldSupport.EMPTY.handled("{name,size}").refused("hot-plug", "{a,b.{c,d}}.hot");
    private static final FieldSupport SUPPORT = FieldSupport.EMPTY
            .handled("spec.mode")
            .passedThrough("spec.clock")
            .refusedValue("receiving", "spec.mode", "Receive")
            .embedding("spec.disks[]", DISK);

    private static JsonObject yaml(String text) {
        return Yaml.objects(text).get(0);
    }

    private static JsonObject crd(String specProperties) {
        return yaml(
                "spec: {versions: [{served: true, schema: {openAPIV3Schema: {properties: {kind: {}, spec: {properties: "
                        + specProperties + "}}}}}]}");
    }

    @Test
    void aRefusalNamesTheEntryThatUsesTheField() {
        JsonObject object = yaml("spec: {mode: Receive, disks: [{name: x}, {a: {hot: true}}, {b: {d: {hot: {}}}}]}");

        assertThat(Refusal.describe(SUPPORT.refusals(object)))
                .isEqualTo("spec.mode is not supported (receiving); spec.disks[1].a.hot is not supported (hot-plug); "
                        + "spec.disks[2].b.d.hot is not supported (hot-plug)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "null", "''", "[]"})
    void aFieldAtItsZeroIsNotInUse(String zero) {
        assertThat(SUPPORT.refusals(yaml("spec: {mode: Send, disks: [{a: {hot: " + zero + "}}]}")))
                .isEmpty();
    }

    @Test
    void aValueOfTheWrongShapeIsPassedOver() {
        assertThat(SUPPORT.refusals(yaml("spec: {mode: [], disks: [3, {a: [true]}]}")))
                .isEmpty();
    }

    @Test
    void bothANewFieldAndAStaleRuleAreMismatches() {
        FieldSupport support =
                FieldSupport.EMPTY.handled("spec.{clock,gone,disks[].name}").refusedValue("x", "spec.mode", "y");
        JsonObject crd = crd(
                "{clock: {properties: {utc: {}}}, clockwork: {}, mode: {}, disks: {items: {properties: {name: {}, bus: {}}}}}");

        assertThat(support.mismatches(crd))
                .containsExactly(
                        "spec.clockwork is not classified",
                        "spec.disks[].bus is not classified",
                        "spec.mode is not classified",
                        "spec.gone is not in the CRD");
    }

    @Test
    void theTablePutsRefusalsFirstAndSiblingsTogether() {
        assertThat(FieldSupport.EMPTY
                        .handled("spec.{a,b}", "status")
                        .refusedValue("c", "spec.a", "X")
                        .table())
                .isEqualTo("""
                        | Treatment | Under | Fields |
                        |---|---|---|
                        | Refused: c | `spec` | `a` is `X` |
                        | Handled | `spec` | `a`, `b` |
                        | Handled |  | `status` |
                        """);
    }

    @Test
    void aMisspeltFieldIsFoundInsideListsAndNotUnderAKnownOne() {
        FieldSupport support = FieldSupport.EMPTY.handled("spec.{labels,disks[].name}");

        assertThat(support.unknown(JsonObject.parse("""
                        {"spec": {"labels": {"any": 1}, "lables": {}, "disks": [{"name": "a"}, {"nmae": "b"}]}}""")))
                .containsExactlyInAnyOrder("spec.lables", "spec.disks[1].nmae");
    }

    @Test
    void unbalancedBracesAreRejected() {
        assertThatThrownBy(() -> FieldSupport.EMPTY.handled("spec.{a,b")).hasMessageContaining("braces");
    }
}
