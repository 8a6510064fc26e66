package io.windlass.operator.inventory;

import io.windlass.json.JsonArray;
import io.windlass.json.JsonObject;
import java.util.List;
import java.util.stream.Stream;

/** The rules of one role. Each argument is a list of words with spaces between them. */
record Rights(JsonArray rules) {
    static final Rights NONE = new Rights(JsonArray.EMPTY);
    static final String READ = "get list watch";
    static final String WRITE = READ + " create update patch delete";

    /** Adds a rule. The core group is the empty string. */
    Rights on(String group, String resources, String verbs) {
        return new Rights(rules.plus(JsonObject.EMPTY
                .with("apiGroups", words(group))
                .with("resources", words(resources))
                .with("verbs", words(verbs))));
    }

    /** Adds a rule for subresources of one resource. */
    Rights under(String group, String resource, String subresources, String verbs) {
        return on(group, resource + "/" + subresources.replace(" ", " " + resource + "/"), verbs);
    }

    Rights and(Rights more) {
        return new Rights(JsonArray.of(Stream.concat(rules.elements().stream(), more.rules.elements().stream())
                .distinct()
                .toList()));
    }

    static JsonArray words(String text) {
        return JsonArray.ofStrings(List.of(text.split(" ", -1)));
    }
}
