package dev.winnow.benchmark;

/** A query's text, in which <code>{r}</code> is a fresh number and <code>{name}</code> a table. */
record Query(String name, String text, boolean broad) {}
