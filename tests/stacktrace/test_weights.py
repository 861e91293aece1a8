# SPDX-License-Identifier: GPL-3.0-or-later
"""What a sample counts for, and which events are one."""
from itertools import cycle

import perfdata as p
from harness import TestCase, changed, events, samples, total
from perfdata import Writer

FIELDS = p.USUAL | p.PERIOD | p.IDENTIFIER
HARDWARE, SOFTWARE, CORE, ATOM = 0, 1, 4, 10


def recording(*counters, names=()):
    """Thread 'often' has 9 samples of 10 events, and 'much' 1 of 910.  They
    go to the COUNTERS in turn."""
    writers = [Writer(FIELDS, number=1 + i, **counter)
               for i, counter in enumerate(counters)]
    one = samples(events())[9]
    data = writers[0].events(
        changed(one, kind=p.COMM, tid=tid, name=name, misc=0)
        for tid, name in ((1, b'often'), (2, b'much')))
    for writer, (tid, period) in zip(cycle(writers),
                                     [(1, 10)] * 9 + [(2, 910)]):
        data += writer.event(changed(one, tid=tid, period=period))
    features = {p.NAMES: writers[0].names(*names)} if names else {}
    return writers[0].file(data, features, writers[1:])


class Weights(TestCase):
    faults = {'pmu': SOFTWARE, 'config': 2}

    def counts(self, data, *arguments):
        stacks = self.fold(data, *arguments)
        return total(stacks, '^often;'), total(stacks, '^much;')

    def test_folded(self):
        for counter, name, default in (
                (self.faults, 'page-faults', (90, 910)),
                ({'pmu': HARDWARE, 'config': 3}, 'cache-misses', (90, 910)),
                ({'pmu': SOFTWARE}, 'cpu-clock', (9, 1)),
                ({'pmu': HARDWARE}, 'my-name', (9, 1)),
                ({'pmu': CORE, 'config': 60}, 'cpu_core/cycles/P', (9, 1))):
            data = recording(counter, names=[name])
            self.assertEqual(self.counts(data), default, name)
            self.assertEqual(self.counts(data, '--weight=samples'), (9, 1))
            self.assertEqual(self.counts(data, '--weight=events'), (90, 910))
        self.fold(data, '--weight=bytes', status=64)

    def test_report(self):
        data = recording(self.faults)
        text = self.tool(data, '--output-format=report').decode()
        self.assertIn('91.00%  much\n   9.00%  often\n', text)
        self.assertRegex(text, '10 samples of page-faults.*\n.* 1000 events')
        self.assertNotIn('time', text)
        text = self.tool(data, '--output-format=report', '--weight=samples')
        self.assertIn(b'90.00%  often\n  10.00%  much\n', text)

    def test_kinds_of_core_are_one_event(self):
        raw = [{'pmu': pmu, 'config': pmu} for pmu in (ATOM, CORE)]
        generic = [{'pmu': HARDWARE, 'config': pmu << 32 | 3}
                   for pmu in (ATOM, CORE)]
        names = ['cpu_atom/cache-misses/u', 'cpu_core/cache-misses/u']
        for data in (recording(*generic), recording(*generic, names=names),
                     recording(*raw, names=['cache-misses'] * 2),
                     recording(*raw, names=names)):
            self.assertEqual(self.counts(data), (90, 910))
            self.assertNotIn('left out', self.said)
        for name in 'cache-misses', *names:
            self.assertEqual(self.counts(data, '--only-event', name),
                             (90, 910))
        self.assertIn(b'10 samples of cache-misses:u,',
                      self.tool(data, '--output-format=report'))

    def test_other_events_stay_apart(self):
        raw = [{'pmu': pmu, 'config': 1} for pmu in (ATOM, CORE)]
        for names in (['cpu_atom/cycles/', 'cpu_core/instructions/'],
                      ['ibs_op//', 'ibs_fetch//']):
            self.assertEqual(
                self.counts(recording(*raw, names=names), '--weight=samples'),
                (5, 0))
        for second in p.EXCLUDE_USER, p.EXCLUDE_KERNEL:
            data = recording(*(
                {'pmu': HARDWARE, 'config': pmu << 32, 'flags': flags}
                for flags in (p.EXCLUDE_KERNEL, second)
                for pmu in (ATOM, CORE)))
            self.assertEqual(self.counts(data), (5, 1))
            self.assertEqual(self.counts(data, '--only-event=3'), (4, 0))
