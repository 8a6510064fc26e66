package io.windlass.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kubernetes.client.custom.IntOrString;
import io.kubernetes.client.custom.Quantity;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1EmptyDirVolumeSource;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1Pod;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1Volume;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CodecTest {
    record Port(String name, Integer number) {}

    record Spec(
            List<Port> ports,
            Map<String, String> labels,
            int replicas,
            @WriteNull Instant probed,
            Map<String, Object> free) {}

    @Test
    void aMinimalPodIsWrittenWithNothingUnset() {
        V1Pod pod = new V1Pod()
                .metadata(new V1ObjectMeta().name("p"))
                .spec(new V1PodSpec()
                        .addContainersItem(new V1Container().name("c").image("i"))
                        .addVolumesItem(new V1Volume().name("v").emptyDir(new V1EmptyDirVolumeSource())));

        assertThat(Codec.encode(pod)).isEqualTo(Json.parse("""
                {"metadata":{"name":"p"},"spec":{"containers":[{"name":"c","image":"i"}],"volumes":[{"name":"v","emptyDir":{}}]}}"""));
    }

    @Test
    void unknownFieldsAndABookmarksNullsAreRead() {
        V1Pod pod = Codec.decode(
                Json.parse("{\"spec\":{\"containers\":null},\"status\":{\"phase\":\"Running\",\"new\":1}}"),
                V1Pod.class);

        assertThat(pod.getStatus().getPhase()).isEqualTo("Running");
        assertThat(pod.getSpec().getContainers()).isEmpty();
    }

    @Test
    void whatIsAbsentReadsAsEmptyAndOnlyAMarkedNullIsWritten() {
        Spec spec = Codec.decode(JsonObject.EMPTY, Spec.class);

        assertThat(spec).isEqualTo(new Spec(List.of(), Map.of(), 0, null, Map.of()));
        assertThat(Codec.encode(spec)).hasToString("{\"probed\":null,\"replicas\":0}");
    }

    @Test
    void freeFormDataKeepsItsNumbersAndEmptyMaps() {
        Json json = Json.parse(
                "{\"free\":{\"big\":9007199254740993,\"empty\":{},\"list\":[],\"three\":3},\"probed\":null,\"replicas\":0}");

        assertThat(Codec.encode(Codec.decode(json, Spec.class))).isEqualTo(json);
    }

    @Test
    void scalarsAreWrittenAsGoWouldWriteThem() {
        assertThat(Codec.encode(OffsetDateTime.parse("2026-01-01T12:00:00+02:00")))
                .isEqualTo(Json.of("2026-01-01T10:00:00.000000Z"));
        assertThat(Codec.encode(Instant.parse("2026-01-01T12:00:00.9Z"))).isEqualTo(Json.of("2026-01-01T12:00:00Z"));
        assertThat(Codec.encode(new Quantity("1.5Gi"))).isEqualTo(Json.of("1536Mi"));
        assertThat(Codec.encode(new IntOrString(80))).isEqualTo(Json.of(80));
        assertThat(Codec.decode(Json.of("2026-01-01T12:00:00+02:00"), Instant.class))
                .isEqualTo("2026-01-01T10:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"2026-12-31T23:59:59Z", "0001-01-01T00:00:00Z", "2024-02-29T01:02:03Z", "2026-01-01T12:00:00.5Z"
            })
    void aTimeIsReadAsJavaReadsIt(String time) {
        assertThat(Codec.decode(Json.of(time), Instant.class)).isEqualTo(Instant.parse(time));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"2026-02-29T00:00:00Z", "2026-13-01T00:00:00Z", "2026-01-01T24:00:00Z", "2026-01-01 12:00:00Z"})
    void aTimeThatDoesNotExistIsRefused(String time) {
        assertThatThrownBy(() -> Codec.decode(Json.of(time), Instant.class))
                .isInstanceOf(JsonException.class)
                .hasMessageContaining("RFC 3339");
    }

    @Test
    void aMismatchNamesItsPathAndNotItsValue() {
        assertThatThrownBy(() -> Codec.decode(Json.parse("{\"ports\":[{},{\"number\":\"hunter2\"}]}"), Spec.class))
                .hasMessage("ports[1].number: expected a number but found a string");
    }

    @Test
    void anEditKeepsUnknownFieldsInsideListEntries() {
        JsonObject stored = JsonObject.parse("""
                {"new":1,"ports":[{"name":"a","number":1,"x":"A"},{"name":"b","number":2,"x":"B"},{"name":"c","number":3,"x":"C"}]}""");

        JsonObject edited = Edits.apply(
                stored,
                Spec.class,
                spec -> new Spec(
                        List.of(
                                new Port("c", 30),
                                new Port("d", 4),
                                spec.ports().get(0)),
                        spec.labels(),
                        0,
                        null,
                        spec.free()));

        assertThat(edited).isEqualTo(Json.parse("""
                {"new":1,"ports":[{"name":"c","number":30,"x":"C"},{"name":"d","number":4},{"name":"a","number":1,"x":"A"}]}"""));
    }

    @Test
    void anEditThatChangesNothingLeavesTheStoredForm() {
        JsonObject stored = JsonObject.parse("""
                {"metadata":{"creationTimestamp":"2026-01-01T00:00:00Z","labels":{}},"spec":{"overhead":{"cpu":"0.5"},"new":[{}]}}""");

        assertThat(Edits.apply(stored, V1Pod.class, pod -> pod)).isEqualTo(stored);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"a":1,"default":2}                    | {"a":1}                | true
            {"l":[{"name":"x","d":1},{"name":"y"}]} | {"l":[{"name":"x"}]}   | true
            {"cpu":"500m"}                         | {"cpu":"0.5"}          | true
            {}                                     | {"off":false,"l":[]}   | true
            {"a":1}                                | {"a":2}                | false
            {"args":["a","b"]}                     | {"args":["a"]}         | false
            {"version":"1.10"}                     | {"version":"1.1"}      | false
            {"on":true}                            | {"on":false}           | false
            """)
    void aStoredObjectCoversOnlyWhatItAlreadySays(String stored, String wanted, boolean covers) {
        assertThat(Edits.covers(Json.parse(stored), Json.parse(wanted))).isEqualTo(covers);
    }

    @Test
    void aRenamedListEntryKeepsItsUnknownFields() {
        JsonObject stored = JsonObject.parse("{\"ports\":[{\"name\":\"a\",\"number\":1,\"x\":\"A\"}]}");
        JsonObject edited = Edits.apply(
                stored, Spec.class, spec -> new Spec(List.of(new Port("b", 1)), spec.labels(), 0, null, spec.free()));
        assertThat(edited).hasToString("{\"ports\":[{\"name\":\"b\",\"number\":1,\"x\":\"A\"}]}");
    }

    @Test
    void anEmptyListThatWasSetIsSent() {
        assertThat(Codec.encodeObject(new Spec(List.of(), null, 0, null, null)).get("ports"))
                .isEqualTo(JsonArray.EMPTY);
    }
}
