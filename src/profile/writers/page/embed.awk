# SPDX-License-Identifier: GPL-3.0-or-later
# usage: awk -v dir=DIR -f embed.awk DIR/page.html
# Write the page as two C strings, which go before and after the line
# "@profile".  A line "@include FILE" stands for DIR/FILE.

function emit(line,    i, c, quoted) {
  for (i = 1; i <= length(line); i++) {
    c = substr(line, i, 1)
    quoted = quoted (c == "\\" || c == "\"" || c == "?" ? "\\" : "") c
  }
  print "  \"" quoted "\\n\" \\"
}

BEGIN { print "#define PAGE_HEAD \\" }

$1 == "@profile" { print "\n#define PAGE_TAIL \\"; next }

$1 == "@include" {
  while ((status = (getline included < (dir "/" $2))) > 0)
    emit(included)
  if (status < 0)
    exit 1
  next
}

{ emit($0) }

END { print "" }
