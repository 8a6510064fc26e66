package io.windlass.sandbox.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import io.windlass.json.JsonPatch;
import io.windlass.resource.ObjectKey;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;

/** One AdmissionReview's request. */
record Review(JsonObject json) {
    /** Answers with the changes that {@code admit} makes to the object, or with its {@link Denial}. */
    static Https.Reply answer(JsonObject body, Function<Review, JsonObject> admit) {
        Review review = new Review(body.object("request"));
        JsonObject response = Trees.strings("uid", review.json.string("uid"));
        try {
            List<JsonObject> changes = JsonPatch.diff(review.object(), admit.apply(review));
            response = response.with("allowed", true);
            if (!changes.isEmpty()) {
                byte[] patch = JsonArray.of(changes).toString().getBytes(UTF_8);
                response = response.with("patchType", "JSONPatch")
                        .with("patch", Base64.getEncoder().encodeToString(patch));
            }
        } catch (Denial denial) {
            response = response.with("allowed", false).with("status", denial.status());
        }
        return Https.Reply.json(Trees.strings("apiVersion", "admission.k8s.io/v1", "kind", "AdmissionReview")
                .with("response", response));
    }

    JsonObject object() {
        return json.object("object");
    }

    JsonObject oldObject() {
        return json.object("oldObject");
    }

    ObjectKey key() {
        return ObjectKey.of(json.string("namespace"), json.string("name"));
    }

    String user() {
        return json.object("userInfo").string("username");
    }

    boolean isCreation() {
        return json.string("operation").equals("CREATE");
    }
}
