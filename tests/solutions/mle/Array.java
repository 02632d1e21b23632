// An array of 800 MB.
public class Array { public static void main(String[] a) { System.out.println(new int[200000000].length); } }
