# SPDX-License-Identifier: GPL-3.0-or-later
# usage: awk -v dir=DIR -f embed.awk DIR/page.html
# Write the page as two C strings, which go before and after the line
# "@profile".  A line "@include FILE" stands for DIR/FILE.
#
# A page that is one file cannot import.  So an import, which must fit on one
# line, becomes the module's own text the first time and nothing after that.
# All modules then share one scope, and their top-level names must differ.

function emit(line,    i, c, quoted) {
  for (i = 1; i <= length(line); i++) {
    c = substr(line, i, 1)
    quoted = quoted (c == "\\" || c == "\"" || c == "?" ? "\\" : "") c
  }
  print "  \"" quoted "\\n\" \\"
}

function embed(name,    line, status, parts) {
  if (embedded[name]++)
    return
  while ((status = (getline line < (dir "/" name))) > 0)
    if (line ~ /^import /) {
      split(line, parts, "\"")
      embed(substr(parts[2], length("./") + 1))
    } else {
      sub(/^export /, "", line)
      emit(line)
    }
  if (status < 0)
    exit 1
}

BEGIN { print "#define PAGE_HEAD \\" }

$1 == "@profile" { print "\n#define PAGE_TAIL \\"; next }

$1 == "@include" { embed($2); next }

{ emit($0) }

END { print "" }
