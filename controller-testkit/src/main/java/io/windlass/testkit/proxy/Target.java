package io.windlass.testkit.proxy;

import java.util.List;
import okhttp3.HttpUrl;

/** What a request is aimed at, read from its method and URL as the API server reads it. */
record Target(String verb, String group, String plural, String subresource) {
    static Target of(String method, HttpUrl url) {
        List<String> path = url.pathSegments();
        boolean grouped = path.get(0).equals("apis");
        int start = grouped ? 3 : 2;
        if (path.size() <= start || !(grouped || path.get(0).equals("api"))) {
            return new Target("get", "", "", "");
        }
        List<String> rest = path.subList(start, path.size());
        if (rest.size() > 2 && rest.get(0).equals("namespaces") && !rest.get(2).matches("status|finalize")) {
            rest = rest.subList(2, rest.size());
        }
        boolean watch = String.valueOf(url.queryParameter("watch")).matches("true|1");
        String verb =
                switch (method) {
                    case "POST" -> "create";
                    case "PUT" -> "update";
                    case "PATCH" -> "patch";
                    case "DELETE" -> "delete";
                    default -> watch ? "watch" : rest.size() == 1 ? "list" : "get";
                };
        return new Target(verb, grouped ? path.get(1) : "", rest.get(0), rest.size() > 2 ? rest.get(2) : "");
    }
}
