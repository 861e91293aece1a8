// SPDX-License-Identifier: GPL-3.0-or-later
// Work for a JVM: its compilers, its collector, and the class library.

import java.math.BigInteger;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

public class Work {
  public static void main(String[] arguments) {
    Pattern pair = Pattern.compile("(\\w)\\1");
    Random random = new Random(1);
    long total = 0;
    for (int round = 0; round < 150; round++) {
      Map<Character, Long> counts = random.ints(10000).boxed()
          .map(n -> String.format("%x", BigInteger.valueOf(n).pow(3).abs()))
          .filter(word -> pair.matcher(word).find())
          .sorted()
          .collect(Collectors.groupingBy(word -> word.charAt(0), TreeMap::new,
                                         Collectors.counting()));
      total += counts.get('1');
    }
    System.out.println(total);
  }
}
