// SPDX-License-Identifier: GPL-3.0-or-later
//! framehop behind the C functions that framehop.c declares.

use framehop::x86_64::{CacheX86_64, UnwindRegsX86_64, UnwinderX86_64};
use framehop::{ExplicitModuleSectionInfo, Module, Unwinder};
use std::{ops::Range, slice};

/// A cache entry is valid for one unwinder only, so each process has a cache
/// to itself rather than evict the others' entries.
pub struct Process {
    unwinder: UnwinderX86_64<&'static [u8]>,
    cache: CacheX86_64,
}

#[repr(C)]
pub struct Section {
    data: *const u8,
    address: u64,
    size: u64,
}

impl Section {
    fn range(&self) -> Option<Range<u64>> {
        (self.size != 0).then(|| self.address..self.address + self.size)
    }

    unsafe fn bytes(&self) -> Option<&'static [u8]> {
        (self.size != 0).then(|| slice::from_raw_parts(self.data, self.size as usize))
    }
}

#[no_mangle]
pub extern "C" fn framehop_begin() -> Box<Process> {
    Box::new(Process {
        unwinder: UnwinderX86_64::new(),
        cache: CacheX86_64::new(),
    })
}

#[no_mangle]
pub extern "C" fn framehop_end(_process: Box<Process>) {}

#[no_mangle]
pub unsafe extern "C" fn framehop_add(
    process: &mut Process,
    bias: u64,
    low: u64,
    high: u64,
    eh_frame: &Section,
    eh_frame_hdr: &Section,
) {
    let sections = ExplicitModuleSectionInfo {
        base_svma: low,
        eh_frame_svma: eh_frame.range(),
        eh_frame: eh_frame.bytes(),
        eh_frame_hdr_svma: eh_frame_hdr.range(),
        eh_frame_hdr: eh_frame_hdr.bytes(),
        ..Default::default()
    };
    let module = Module::new(String::new(), bias + low..bias + high, bias + low, sections);
    process.unwinder.add_module(module);
}

#[no_mangle]
pub unsafe extern "C" fn framehop_unwind(
    process: &mut Process,
    pc: u64,
    sp: u64,
    fp: u64,
    stack: *const u64,
    size: usize,
    pcs: *mut u64,
    max: usize,
) -> usize {
    let words = slice::from_raw_parts(stack, size / 8);
    let mut read = |address: u64| {
        let index = address.wrapping_sub(sp) / 8;
        words.get(index as usize).copied().ok_or(())
    };
    let regs = UnwindRegsX86_64::new(pc, sp, fp);
    let mut frames = process
        .unwinder
        .iter_frames(pc, regs, &mut process.cache, &mut read);
    for (depth, slot) in slice::from_raw_parts_mut(pcs, max).iter_mut().enumerate() {
        match frames.next() {
            Ok(Some(frame)) => *slot = frame.address(),
            _ => return depth,
        }
    }
    max
}
