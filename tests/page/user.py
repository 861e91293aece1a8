# SPDX-License-Identifier: GPL-3.0-or-later
"""Looking at the page and working it, by what is on the screen."""

import re
import unittest
from pathlib import Path

from browser import await_true

# The lowest contrast of any text in sight, and that text.  What is behind a
# frame's name is on the canvas.
CONTRAST = """(() => {
  const channels = color => color.match(/[\\d.]+/g).map(Number);
  const luminance = rgb => [0.2126, 0.7152, 0.0722].reduce((sum, share, i) => {
    const c = rgb[i] / 255;
    return sum + share * (c <= 0.04045 ? c / 12.92
                                       : ((c + 0.055) / 1.055) ** 2.4);
  }, 0.05);
  const canvas = document.getElementById("boxes");
  const behind = e => {
    if (e.matches("#labels div")) {
      const { data } = canvas.getContext("2d").getImageData(
        e.offsetLeft + 1, e.offsetTop + 8, e.offsetWidth - 3, 1);
      return [data.slice(0, 4), data.slice(-4)];
    }
    const { backgroundColor, backgroundImage } = getComputedStyle(e);
    const color = channels(backgroundColor);
    return [...backgroundImage.match(/rgb\\(.*?\\)/g)?.map(channels) ?? [],
            ...color[3] === 0 ? behind(e.parentElement) : [color]];
  };
  return [...document.body.querySelectorAll("*")]
    .filter(e => e.checkVisibility() && (e.placeholder || [...e.childNodes]
      .some(node => node.nodeType === 3 && node.data.trim())))
    .flatMap(e => behind(e).filter(back => back[3] !== 0).map(back => {
      const { color } = getComputedStyle(e, e.placeholder && "::placeholder");
      const ratio = luminance(channels(color)) / luminance(back);
      return [Math.max(ratio, 1 / ratio), e.textContent];
    })).sort((a, b) => a[0] - b[0])[0];
})()"""


def number(text):
    """Return the first figure, with times in milliseconds."""
    found = re.search(r"([-\d.,]+)( s\b)?", text.replace("\u2212", "-") + " 0")
    return float(found[1].replace(",", "")) * (1000 if found[2] else 1)


class User(unittest.TestCase):
    program = None
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.browser = cls.program()
        cls.addClassCleanup(cls.browser.close)
        cls.browser.resize(1300, 800)

    def tearDown(self):
        self.assertEqual(self.browser.errors(), [])

    def open(self, name, fragment=""):
        """Loading is slow, so the tests of one page have adjacent names."""
        url = Path(name + ".html").absolute().as_uri()
        if self.browser.evaluate("location.href").startswith(url):
            self.browser.evaluate("""(document.activeElement.blur(),
                location.hash = args[0])""", fragment)
        else:
            self.browser.open(f"{url}#{fragment}")

    def texts(self, selector):
        return self.browser.evaluate("""[...document.querySelectorAll(args[0])]
            .filter(e => e.checkVisibility()).map(e => e.innerText)""",
                                     selector)

    def text(self, selector):
        return " ".join(" ".join(self.texts(selector)).split())

    def boxes(self, selector="#labels div"):
        """Return the text, middle and width of each element."""
        return self.browser.evaluate("""[...document.querySelectorAll(args[0])]
            .map(e => { const r = e.getBoundingClientRect();
              return [e.textContent, r.x + r.width / 2, r.y + r.height / 2,
                      r.width]; })""", selector)

    def frame(self, name):
        """Return the middle of the widest frame of that name."""
        return max((box for box in self.boxes()
                    if re.fullmatch(re.escape(name) + r"( \S+)?", box[0])),
                   key=lambda box: box[3])[1:3]

    def click(self, selector, text="", **how):
        """Scroll to the first such element that starts with TEXT."""
        self.browser.click(self.browser.evaluate("""(() => {
            const e = [...document.querySelectorAll(args[0])].find(
              e => e.textContent.startsWith(args[1]));
            e.scrollIntoView({ block: "nearest" });
            const r = e.getBoundingClientRect();
            return [r.x + Math.min(r.width / 2, 30), r.y + r.height / 2];
            })()""", selector, text), **how)

    def rows(self):
        """Return the graph from the top, as names with their percent width."""
        found = self.boxes()
        whole = max(box[3] for box in found)
        return [" ".join(f"{name}={round(100 * (width + 1) / (whole + 1))}"
                         for name, _, y, width in found if y == top)
                for top in sorted({box[2] for box in found})]

    def colors(self, name):
        """Return those along the middle of a frame, from the left."""
        return [tuple(color) for color in self.browser.evaluate("""(() => {
            const e = document.elementFromPoint(...args[0]);
            const { data } = document.getElementById("boxes").getContext("2d")
              .getImageData(e.offsetLeft + 1, e.offsetTop + 8,
                            e.offsetWidth - 3, 1);
            return Array.from({ length: data.length / 4 },
                              (_, i) => [...data.slice(4 * i, 4 * i + 3)]);
            })()""", self.frame(name))]

    def table(self, selector):
        return self.browser.evaluate("""[...document.querySelectorAll(args[0])]
            .map(row => [...row.cells].map(cell => cell.textContent))""",
                                     selector + " tbody tr")

    def drag(self, start, end, **how):
        """Return the seconds that dragging between two shares selects."""
        (_, x, y, width), *_ = self.boxes(".track .lane")
        points = [(x + width * (share - 0.5), y) for share in (start, end)]
        self.browser.pointer(points[0], "Down", points[1], "Up", **how)
        return ",".join(self.browser.evaluate(
            "['from', 'to'].map(id => document.getElementById(id).value)"))

    def search(self, text):
        """Paste TEXT, and return what the page says of it."""
        self.browser.evaluate("document.activeElement.blur()")
        self.browser.press("/")
        self.browser.evaluate(
            "document.execCommand('insertText', false, args[0])", text)
        return await_true(lambda: "Searching" not in (
            said := self.text("#matched")) and said)

    def screen(self):
        """Return all that is in sight."""
        return self.browser.evaluate("""[...document.querySelectorAll(args[0])]
            .filter(e => e.checkVisibility()).map(e => [
              e.innerText, e.value, e.checked, e.disabled, e.ariaPressed,
              e.style.cssText])""", "header, #timeline, nav, main, input, "
                                     "button, #labels div, #outline, #shade")
