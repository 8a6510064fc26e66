package io.windlass.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.windlass.benchmarks.report.Plot;
import io.windlass.benchmarks.report.Ratio;
import io.windlass.json.Codec;
import io.windlass.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Draws the plot of the manual. */
@Command(name = "plot", description = "Prints one SVG of the ratios that have an aim, from saved results.")
final class PlotCommand implements Callable<Integer> {
    @Parameters(arity = "1..*", paramLabel = "FILE", description = "The .json files that the benchmarks saved.")
    private List<Path> results = List.of();

    @Override
    public Integer call() throws IOException {
        List<Ratio> ratios = new ArrayList<>();
        for (Path file : results) {
            ratios.addAll(List.of(Codec.decode(Json.parse(Files.readString(file)), Ratio[].class)));
        }
        ratios.removeIf(ratio -> ratio.aim() == null);
        System.out.writeBytes(Plot.of(ratios).getBytes(UTF_8));
        return 0;
    }
}
