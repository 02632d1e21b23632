// Prints for ever.
public class Endless { public static void main(String[] a) { for (;;) System.out.println(7); } }
