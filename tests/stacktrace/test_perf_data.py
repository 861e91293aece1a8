# SPDX-License-Identifier: GPL-3.0-or-later
"""perf.data in each form that perf writes."""
import io
import os
import re
import resource
import struct
import subprocess
from pathlib import Path

import perfdata as p
from harness import (FOLDED, PATIENCE, RECORD, ZSTD, TestCase, build, changed,
                     events, needs_zstd, parse, record, samples, stacks_of,
                     start, total)
from perfdata import Writer

EVERY_FIELD = (1 << 17) - 1
IN_KERNEL = 0xffffffff81000010


class Layouts(TestCase):
    """The same real samples give the same stacks however they are stored."""

    def setUp(self):
        self.data = Writer().events(events())
        self.expected = self.fold(Writer().file(self.data))

    def test_stacks(self):
        self.assert_whole(self.expected, 'leaf_a')
        count = len(samples(events()))
        self.assertEqual(total(self.expected), count)
        self.assertIn(f'{count} samples, 1 processes', self.said)

    def test_variants(self):
        for variant in ({}, {'fields': EVERY_FIELD}, {'attr_size': 96},
                        {'attr_size': 256}, {'old_mmap': True},
                        {'order': '>', 'fields': EVERY_FIELD},
                        {'fields': p.TID | p.TIME | p.REGS | p.STACK}):
            writer = Writer(**variant)
            data = writer.events(events())
            for form in (writer.file, writer.pipe):
                for pipe in (False, True):
                    with self.subTest(variant, form=form.__name__, pipe=pipe):
                        self.assertEqual(self.fold(form(data), pipe=pipe),
                                         self.expected)

    def test_few_registers(self):
        writer = Writer(mask=0x1c0)
        self.assert_whole(self.fold(writer.file(writer.events(events()))),
                          'leaf_a')

    def test_no_stack_pointer(self):
        writer = Writer(mask=0x100)
        stacks = self.fold(writer.file(writer.events(events())))
        self.assertEqual(total(stacks, r'^a;\[[a-z ]*\];[^;]*$'),
                         total(self.expected))
        self.assertIn('cannot be unwound', self.said)

    def test_unknown_records(self):
        writer = Writer()
        odd = (writer.record(55, bytes(3)) + writer.record(9999, bytes(40))
               + writer.record(66, writer.words(16)) + b'\xff' * 16
               + writer.record(66, writer.pack('I', 12) + b'\xff' * 12)
               + writer.record(71, writer.words(8, 0, 0)) + b'\xff' * 8)
        data = odd.join(map(writer.event, events()))
        self.assertEqual(self.fold(writer.pipe(data)), self.expected)

    @needs_zstd
    def test_compressed(self):
        """Records of both types, whose ends fall within the inner ones."""
        writer = Writer()
        data = writer.compressed(self.data, 5001)
        self.assertEqual(self.fold(writer.file(data)), self.expected)

    def test_out_of_order(self):
        """Maps may come a whole round after their samples."""
        writer = Writer()
        others = [e for e in events() if e.kind not in (p.SAMPLE, p.ROUND)]
        data = (writer.events(samples(events())[::-1]) + writer.record(p.ROUND)
                + writer.events(others))
        self.assertEqual(self.fold(writer.file(data)), self.expected)

    def test_round_larger_than_memory(self):
        writer = Writer(room=60000)
        others = [e for e in events() if e.kind not in (p.SAMPLE, p.ROUND)]
        some = writer.events(samples(events()))
        copies = 100_000_000 // len(some)
        data = writer.pipe(some * copies + writer.events(others))

        def limit():
            # A sanitizer reserves far more than it uses.
            if b'__asan_init' not in Path(
                    os.environ['STACKTRACE']).read_bytes():
                resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))

        for pipe in (False, True):
            self.assertEqual(
                self.fold(data, pipe=pipe, preexec_fn=limit),
                {stack: n * copies for stack, n in self.expected.items()})

    def test_kernel_chain(self):
        writer = Writer()
        chain = [p.KERNEL, 0xffffffff81000010, 0xffffffff81000020]
        data = writer.events(changed(e, chain=chain) for e in events())
        stacks = self.fold(writer.file(data))
        self.assertEqual(
            total(stacks, r';main;outer;middle;leaf_a(;[^;]*_\[k\]){2}$'),
            total(self.expected, 'leaf_a$'))

    def test_samples_in_exec(self):
        """The old program's pc is not named after the new one's code."""
        writer = Writer()
        in_order = samples(events())
        middle = in_order[len(in_order) // 2]
        late = changed(middle, time=in_order[0].time - 1, stack=b'',
                       chain=[p.KERNEL, 0xffffffff81000010])
        stacks = self.fold(writer.file(writer.event(late) + self.data))
        self.assertRegex(''.join(stacks - self.expected),
                         r'^a;\[no unwind info\];[^;]*_\[k\]$')

        late.time = middle.time
        stacks = self.fold(writer.file(writer.event(late) + self.data))
        self.assertEqual(total(stacks, r'^a;\[truncated\];.*;.*_\[k\]$'), 1)

    def test_chain_without_callers(self):
        writer = Writer(fields=p.IP | p.TID | p.TIME | p.CHAIN)
        run = [changed(e, chain=[p.USER, e.ip]) if e.kind == p.SAMPLE else e
               for e in events()]
        stacks = self.fold(writer.file(writer.events(run)))
        self.assertEqual(total(stacks, r'^a;\[no unwind info\];leaf_a$'),
                         total(self.expected, 'leaf_a$'))
        self.assertNotIn('complete', self.said)

    def test_chain_is_complete_only_at_the_root(self):
        self.tool(Writer().file(self.data), '--debug')
        traces = re.findall(r'complete\n((?:  frame.*\n)+)', self.said)
        whole = [int(pc, 16) for pc in re.findall(r'pc (\w+)', traces[-9])]
        writer = Writer(fields=p.IP | p.TID | p.TIME | p.CHAIN)
        for chain, start_of_stack in ((whole, '_start'),
                                      (whole + [1], '_start'),
                                      (whole[:-1], '[no unwind info]'),
                                      (whole[:-1] + [1], '[bad frame]')):
            last = changed(samples(events())[-9], chain=[p.USER, *chain])
            others = [e for e in events() if e.kind != p.SAMPLE]
            stack, = self.fold(writer.file(writer.events([last, *others])))
            self.assertEqual(stack.split(';')[1], start_of_stack)

    def fold_chains(self, *changes, fields=p.CHAIN, **variant):
        """Fold the run's mappings and a late sample, so changed."""
        writer = Writer(fields=p.IP | p.TID | p.TIME | fields, **variant)
        last = self.leaf_sample()
        return self.fold(writer.file(writer.events([
            *(e for e in events() if e.kind not in (p.SAMPLE, p.ROUND)),
            *(changed(last, **change) for change in changes)])))

    def leaf_sample(self):
        """A sample in the program's own code."""
        code = next(e for e in events() if e.kind == p.MMAP2
                    and e.name.endswith(b'/a') and e.prot & 4)
        own = [e for e in samples(events())
               if 0 <= e.ip - code.start < code.size]
        return own[len(own) // 2]

    def leaf_stack(self):
        self.tool(Writer().file(self.data), '--debug')
        leaf = self.leaf_sample()
        trace = re.search(rf'  frame 0: pc {leaf.ip:#x} .*\n(  frame.*\n)+',
                          self.said)[0]
        return [int(pc, 16) for pc in re.findall(r'pc (\w+)', trace)]

    def test_branch_call_stacks(self):
        """With --call-graph lbr, the chain has only the leaf right."""
        leaf, *returns = self.leaf_stack()
        calls = [(pc - 2, leaf) for pc in returns]
        whole = r'^a;_start;.*;main;outer;middle;leaf_a'
        user = {'chain': [p.USER, leaf, returns[2]], 'calls': calls}
        kernel = {'misc': 1, 'ip': IN_KERNEL,
                  'chain': [p.KERNEL, IN_KERNEL, p.USER, leaf],
                  'calls': [(IN_KERNEL, IN_KERNEL), *calls]}
        for fields in (p.CHAIN | p.BRANCH, p.BRANCH):
            for sample, pattern in (
                    (user, whole + '$'), (kernel, whole + r';[^;]*_\[k\]$'),
                    ({**user, 'calls': calls[:2]},
                     r'^a;\[truncated\];outer;middle;leaf_a$')):
                stack, = self.fold_chains(sample, fields=fields,
                                          branch_type=p.CALL_STACK)
                self.assertRegex(stack, pattern)

        # Those of perf record -b are any branches.
        stack, = self.fold_chains(user, fields=p.BRANCH)
        self.assertRegex(stack, r'^a;\[no unwind info\];leaf_a$')

    def test_kernel_modules(self):
        """A function is named only by the file with the recorded ID."""
        Path('driver.s').write_text(
            'first: .skip 32; .size first, 32\n'
            'second: .skip 32; .size second, 32\n'
            '.section .text.cold, "ax"; cold: .skip 32; .size cold, 32\n')
        bits = bytes(range(20))
        subprocess.run(['cc', '-r', '-nostdlib', '-o', 'driver.ko', 'driver.s',
                        f'-Wl,--build-id=0x{bits.hex()}'], check=True)
        path = Path('driver.ko').resolve()
        base = 0xffffffffc0100000
        writer = Writer(fields=p.IP | p.TID | p.TIME | p.CHAIN, old_mmap=True)
        modules = [
            p.Event(kind=p.MMAP2, misc=1, pid=-1, tid=0, time=0, start=start,
                    size=0x3000, offset=0, name=name)
            for start, name in ((base, bytes(path)), (base + 4096, b'[next]'))]
        sample = changed(
            self.leaf_sample(), pid=0, tid=0, misc=1,
            chain=[p.KERNEL, base + 40, base + 8, base + 72, base + 5000])
        for recorded, frames in (
                (bits, 'first_[k];second_[k]'),
                (bits[::-1], '[driver.ko]_[k];[driver.ko]_[k]')):
            stack, = self.fold(writer.file(
                writer.events([*modules, sample]),
                {2: writer.build_id(path, recorded),
                 p.HOSTNAME: writer.string('elsewhere')}))
            self.assertEqual(stack,
                             f'swapper;[next]_[k];[driver.ko]_[k];{frames}')

    def test_chain_beside_copy(self):
        """It is followed past the copy's end, but skips no caller."""
        build('framed', '-m64', '-O0', '-fno-omit-frame-pointer')
        run = parse(record('./framed spin', output='-'))
        for sample in samples(run):
            sample.chain, at = [p.USER, sample.ip], sample.regs[6]
            while 0 <= at - sample.regs[7] <= len(sample.stack) - 16:
                at, pc = struct.unpack_from('<QQ', sample.stack,
                                            at - sample.regs[7])
                sample.chain.append(pc)
            # As if it went on, past the C library's frames that have none.
            sample.chain.append(sample.chain[-2])
        writer = Writer(room=8)
        stacks = self.fold(writer.file(writer.events(run)))
        self.assertGreaterEqual(total(stacks, 'leaf_a$'), 10)
        cut_in_libc = r';\[truncated\];[^;]+;main;outer;middle;leaf_a$'
        self.assertGreaterEqual(total(stacks, cut_in_libc),
                                total(stacks, 'leaf_a$') * 0.9, stacks)

    def test_deferred_chains(self):
        leaf, whole = self.leaf_sample(), self.leaf_stack()

        def sample(cookie, **more):
            return {'misc': 1, 'chain': [p.KERNEL, IN_KERNEL, p.USER_DEFERRED,
                                         cookie], **more}

        def chain(cookie, frames, **more):
            return {'kind': p.DEFERRED, 'cookie': cookie, 'chain': frames,
                    **more}

        other = leaf.tid + 256
        stacks = self.fold_chains(
            sample(1), sample(7, tid=other), sample(1),
            {'chain': [p.USER_DEFERRED, 1]}, chain(1, whole), sample(1),
            sample(2), sample(3), chain(7, whole[1:], tid=other),
            chain(3, whole[2:]), sample(4))
        kernel = r';[^;]*_\[k\]$'
        for pattern, count in ((';main;outer;middle;leaf_a' + kernel, 3),
                               (';main;outer;middle;leaf_a$', 1),
                               (';main;outer;middle' + kernel, 1),
                               (';main;outer' + kernel, 1),
                               (r'^a;\[no unwind info\]' + kernel, 2),
                               ('^a;_start;', 6), ('', 8)):
            self.assertEqual(total(stacks, pattern), count, stacks)

    def test_kernel_chain_alone(self):
        """It is a whole stack only for a kernel thread."""
        sample = {'misc': 1, 'chain': [p.KERNEL, IN_KERNEL]}
        stacks = self.fold_chains(sample, {**sample, 'pid': 0, 'tid': 0},
                                  flags=p.NO_USER_CHAIN)
        self.assertRegex(' '.join(sorted(stacks)),
                         r'^a;\[no unwind info\];[^;]* swapper;[^;]*$')

    def test_build_id_flag_without_build_id(self):
        for order in '<>':
            writer = Writer(order=order)
            data = writer.events(
                changed(e, misc=e.misc | 1 << 14)
                if e.kind == p.MMAP2 and e.name.startswith(b'/') else e
                for e in events())
            self.assertEqual(self.fold(writer.file(data)), self.expected)

    def test_group_members(self):
        """A member's period is what it has counted since the last sample."""
        for inherit, periods in ((False, ['5', '2', '3']),
                                 (True, ['5', '7', '5'])):
            fields = p.USUAL | p.READ | p.IDENTIFIER
            leader = Writer(fields, inherit=inherit)
            member = Writer(fields, number=2, config=2)
            one = samples(events())[9]
            data = leader.events(
                changed(one, tid=one.tid + thread, group=[(1, 9), (2, count)])
                for thread, count in ((0, 5), (0, 5), (1, 7), (0, 10)))
            script = self.tool(leader.file(data, others=[member]),
                               '--output-format=script').decode()
            self.assertEqual(script.count('cpu-clock'), 4)
            self.assertRegex(script, ' 9 +cpu-clock')
            self.assertEqual(re.findall(r'(\d+) +page-faults', script),
                             periods)

    def test_simpleperf_names(self):
        writer = Writer()
        info = (b'clockid\0perf\0event_type_info\0'
                b'sched:sched_wakeup,2,47\ncpu-cycles,0,0\0cut')
        data = writer.file(writer.events(events()), {129: info})
        script = self.tool(data, '--output-format=script',
                           '--only-event=sched:sched_wakeup')
        self.assertEqual(script.count(b' sched:sched_wakeup:'),
                         len(samples(events())))

    @needs_zstd
    def test_directory(self):
        """The mappings are in the last part, and one part is empty."""
        writer = Writer()
        all_samples = samples(events())
        others = [e for e in events() if e.kind not in (p.SAMPLE, p.ROUND)]
        files = {
            'data': writer.file(writer.record(p.ROUND) * 2,
                                {p.DIR_FORMAT: writer.words(1)}),
            'data.0': writer.events(all_samples[::2]),
            'data.1': b'',
            'data.2': writer.compressed(writer.events(all_samples[1::2]), 999),
            'data.3': writer.events(sorted(others, key=lambda e: e.time))}
        os.mkdir('parts')
        for name, data in files.items():
            Path('parts', name).write_bytes(data)
        self.assertEqual(self.fold(None, path='parts'), self.expected)

        self.fold(None, path='parts/data', status=2)
        self.assertIn('give -i its directory', self.said)
        for name in ('data', 'data.0'):
            self.fold(None, f'-oparts/{name}', path='parts', status=2)
            with Path('parts', name).open('ab') as part:
                self.tool(None, path='parts', status=2, stdout=part)
            self.assertEqual(Path('parts', name).read_bytes(), files[name])

        os.truncate('parts/data.0', len(files['data.0']) - 1)
        stacks = self.fold(None, path='parts', status=1)
        self.assertEqual(total(stacks), len(all_samples) - 1)
        self.assertIn('parts/data.0: at offset', self.said)

    def test_lost_records(self):
        writer = Writer()
        lost = changed(samples(events())[3], kind=p.LOST, count=77)
        self.fold(writer.file(self.data + writer.event(lost)))
        self.assertIn('77 records were lost', self.said)

    def test_lost_samples(self):
        """perf's last count repeats what the rings have said, if anything."""
        writer = Writer()
        lost = changed(samples(events())[3], kind=p.LOST, count=70)
        dropped = changed(lost, kind=p.LOST_SAMPLES, count=5)
        in_all = changed(dropped, time=0, count=45)
        filtered = changed(in_all, misc=1 << 15)
        for records, count in (([in_all], 45), ([lost, in_all, in_all], 90),
                               ([lost, dropped, filtered, filtered], 75)):
            self.fold(writer.file(self.data + writer.events(records)))
            self.assertRegex(self.said, rf'\b{count} records.* lost')
        self.fold(self.tool(None))
        self.assertRegex(self.said, r'\b75 records.* lost')

    def test_cut_stacks(self):
        writer = Writer(room=64)
        stacks = self.fold(writer.file(writer.events(events())))
        self.assertEqual(total(stacks, r'^a;\[truncated\];.*leaf_a$'),
                         total(self.expected, 'leaf_a$'))
        self.assertIn('--call-graph dwarf,32768, or try --stitch', self.said)
        self.fold(None, '--stitch')
        self.assertIn('--call-graph dwarf,32768.', self.said)

    def test_copies_that_end_early(self):
        """A larger copy would end at the same place."""
        self.fold(Writer().file(Writer().events(
            changed(e, stack=e.stack[:64]) if e.kind == p.SAMPLE else e
            for e in events())))
        self.assertIn('past an untouched page', self.said)
        self.assertNotIn('--call-graph', self.said)


class Recorded(TestCase):
    """What the real perf writes."""

    def setUp(self):
        events()

    @needs_zstd
    def test_compressed_pipe(self):
        data = record('./a spin', '--call-graph dwarf -z', '-')
        kinds = {kind for kind, _, _ in p.records(io.BytesIO(data[16:]))}
        self.assertTrue(kinds & {81, 83})
        self.assert_whole(self.fold(data, pipe=True), 'leaf_a')

    def test_straight_from_perf(self):
        with subprocess.Popen(f'{RECORD} --call-graph dwarf -o - ./a spin',
                              shell=True, stdout=subprocess.PIPE) as perf:
            with start(FOLDED, stdin=perf.stdout) as tool:
                out, said = tool.communicate(timeout=PATIENCE)
        self.assertEqual(tool.returncode, 0, said)
        self.assert_whole(stacks_of(out), 'leaf_a')

    def test_frame_pointer_chains(self):
        build('fp', '-O0', '-fno-omit-frame-pointer')
        stacks = self.fold(record('./fp spin', '-g -B'))
        self.assertGreater(total(stacks, ';main;outer;middle;leaf_a$'), 10)
        self.assertIn("recorder's own call chains", self.said)

    def test_no_stacks(self):
        stacks = self.fold(record('./a spin', '-B'))
        self.assertGreater(total(stacks, r'^a;\[no unwind info\];leaf_a$'), 10)
        self.assertIn('perf record --call-graph dwarf', self.said)

    def test_two_events(self):
        data = record('./a spin', '-B -e task-clock/call-graph=dwarf/u')
        self.assert_whole(self.fold(data), 'leaf_a')
        self.assertRegex(self.said, r'1\. cpu-clock.*left out\n.*task.*shown')
        for name in ('cpu-clock', '1'):
            stacks = self.fold(data, '--only-event', name)
            self.assertGreater(total(stacks, 'leaf_a'), 10)
            self.assertEqual(total(stacks, 'middle;'), 0)
        self.fold(data, '--only-event=cycles', status=2)
        script = self.tool(data, '--output-format=script')
        self.assertIn(b'cpu-clock', script)
        self.assertIn(b'task-clock', script)

    def test_group_sampled_by_its_leader(self):
        data = record('./a spin', '--call-graph dwarf -B '
                      "-e '{task-clock,page-faults,cpu-clock}:uS'")
        self.assert_whole(self.fold(data, '--only-event=4'), 'leaf_a')

    def test_threads(self):
        build('b', '-DLEAF=leaf_b')
        for flags in ('', '-z') if ZSTD else ('',):
            subprocess.run(
                f'{RECORD} --call-graph dwarf --threads {flags} '
                f'-o rings{flags} -- ./a fork spin exec ./b spin',
                shell=True, check=True, timeout=PATIENCE)
            stacks = self.fold(None, path=f'rings{flags}')
            self.assert_whole(stacks, 'leaf_a')
            self.assert_whole(stacks, 'leaf_b')

    def test_killed_recorder(self):
        data = bytearray(record('./a spin', '--call-graph dwarf -B'))
        expected = self.fold(data)
        offset, size = struct.unpack_from('<QQ', data, 40)
        data[48:56] = bytes(8)
        self.assertEqual(self.fold(data[:offset + size], status=1), expected)
        self.assertIn('without perf having finished', self.said)

    def test_vdso_of_ended_32_bit_process(self):
        build('a32', '-m32', '-DIN_VDSO')
        stacks = self.fold(record('./a32 spin', '--call-graph dwarf -B'))
        self.assert_whole(stacks, 'leaf_a')
        self.assertGreater(total(stacks, 'leaf_a;.*vdso'), 5, stacks)
        self.assertEqual(total(stacks, 'missing file'), 0)
