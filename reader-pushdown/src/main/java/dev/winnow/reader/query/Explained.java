package dev.winnow.reader.query;

/** A step that applies to a scan, with the predicate that it serves. */
public record Explained(Step step, String predicate) {}
