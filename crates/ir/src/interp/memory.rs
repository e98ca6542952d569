//! Checked memory. An address names an allocation and an offset in it, so reading past the end of
//! one, or after freeing it, is an error instead of a read of something else.
//!
//! From the top, an address is: the tag `01`, 8 bits of generation, 24 of slot, and 30 of offset.
//! A module with flat memory has pages of that instead.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Fault;
use crate::{Definition, Linkage, Module, SymbolId};

const OFFSET_BITS: u32 = 30;
const SLOT_BITS: u32 = 24;
const TAG: u64 = 1 << 62;
const GENERATION: u64 = 1 << (OFFSET_BITS + SLOT_BITS);
/// What an allocation or a page costs beyond its bytes, so that many small ones meet the limit too.
const OVERHEAD: u64 = 64;
const PAGE: u64 = 64;
const FLAT_ADDRESSES: u64 = 1 << 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Region {
    Heap,
    Stack,
    Data,
    /// A function or an external symbol: it has an address, and no bytes.
    Code(SymbolId),
    Freed,
}

#[derive(Clone, Debug)]
struct Allocation {
    base: u64,
    region: Region,
    bytes: Vec<u8>,
    /// A bit for each offset at which nothing has been stored. Empty if any may be read.
    unwritten: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    slots: Vec<Allocation>,
    /// The next base address of each slot that is free.
    free_bases: Vec<u64>,
    flat_pages: Option<BTreeMap<u64, [u8; PAGE as usize]>>,
    flat_bytes_per_address: u64,
    used: u64,
    limit: u64,
}

fn slot_of(address: u64) -> usize {
    (address >> OFFSET_BITS) as usize % (1 << SLOT_BITS)
}

fn is_allocated(address: u64) -> bool {
    address >> 62 == 1
}

/// Where in the pages byte `n` of the access at `address` is.
fn flat_position(address: u64, n: u64, bytes_per_address: u64) -> u64 {
    address.wrapping_mul(bytes_per_address).wrapping_add(n) % (FLAT_ADDRESSES * bytes_per_address)
}

impl Memory {
    /// Memory at the start of a run, and the address of each symbol.
    pub fn load_module(module: &Module, limit: u64) -> Result<(Memory, Vec<u64>), Fault> {
        let flat_pages = module.flat_memory.as_ref().map(|_| BTreeMap::new());
        let flat_bytes_per_address =
            module.flat_memory.as_ref().map_or(1, |flat| flat.bytes_per_address().into());
        let mut memory = Memory { flat_pages, flat_bytes_per_address, limit, ..Memory::default() };
        let mut addresses = Vec::new();
        for (id, symbol) in (0..).map(SymbolId).zip(&module.symbols) {
            addresses.push(match &symbol.definition {
                Definition::Data(data) => memory.allocate(data.size, Region::Data)?,
                Definition::External if symbol.name == "stdout" => {
                    memory.allocate_words(&[super::libc::STDOUT], Region::Data)?
                }
                Definition::External if symbol.linkage == Linkage::Weak => 0,
                _ => memory.allocate(0, Region::Code(id))?,
            });
        }
        for (symbol, base) in module.symbols.iter().zip(&addresses) {
            let Definition::Data(data) = &symbol.definition else { continue };
            memory.write(*base, &data.bytes)?;
            for relocation in &data.relocations {
                let target = addresses[relocation.target.index()];
                memory.store(
                    base + relocation.offset,
                    8,
                    target.wrapping_add_signed(relocation.addend),
                )?;
            }
        }
        for (address, bytes) in module.flat_memory.iter().flat_map(|flat| &flat.initial) {
            memory.write(*address, bytes)?;
        }
        Ok((memory, addresses))
    }

    pub fn charge(&mut self, bytes: u64) -> Result<(), Fault> {
        if bytes > self.limit - self.used {
            return Err(format!("the program needs more than {} MiB of memory", self.limit >> 20));
        }
        self.used += bytes;
        Ok(())
    }

    pub fn refund(&mut self, bytes: u64) {
        self.used -= bytes;
    }

    pub fn allocate(&mut self, size: u64, region: Region) -> Result<u64, Fault> {
        self.charge(size.saturating_add(OVERHEAD))?;
        if size >= 1 << OFFSET_BITS || self.slots.len() == 1 << SLOT_BITS {
            return Err("the program has run out of addresses".into());
        }
        let base = self.free_bases.pop().unwrap_or(TAG | (self.slots.len() as u64) << OFFSET_BITS);
        let allocation =
            Allocation { base, region, bytes: vec![0; size as usize], unwritten: Vec::new() };
        match self.slots.get_mut(slot_of(base)) {
            Some(slot) => *slot = allocation,
            None => self.slots.push(allocation),
        }
        Ok(base)
    }

    /// Makes it an error to load from an offset of this allocation before storing to it.
    pub fn mark_unwritten(&mut self, base: u64) {
        let allocation = &mut self.slots[slot_of(base)];
        allocation.unwritten = vec![u8::MAX; allocation.bytes.len().div_ceil(8)];
    }

    pub fn allocate_words(&mut self, words: &[u64], region: Region) -> Result<u64, Fault> {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.allocate_bytes(&bytes, region)
    }

    pub fn allocate_bytes(&mut self, bytes: &[u8], region: Region) -> Result<u64, Fault> {
        let base = self.allocate(bytes.len() as u64, region)?;
        self.write(base, bytes)?;
        Ok(base)
    }

    pub fn free(&mut self, address: u64, region: Region) -> Result<(), Fault> {
        self.take(address, region).map(drop)
    }

    /// Frees an allocation, and gives what it held.
    pub fn take(&mut self, address: u64, region: Region) -> Result<Vec<u8>, Fault> {
        let allocation = self.allocation(address)?;
        if (allocation.base, allocation.region) != (address, region) {
            return Err("only the start of a heap allocation can be freed".into());
        }
        let allocation = &mut self.slots[slot_of(address)];
        (allocation.region, allocation.unwritten) = (Region::Freed, Vec::new());
        let bytes = std::mem::take(&mut allocation.bytes);
        self.refund(bytes.len() as u64 + OVERHEAD);
        // A slot whose generations are used up is retired, so that no address is given out twice.
        if is_allocated(address + GENERATION) {
            self.free_bases.push(address + GENERATION);
        }
        Ok(bytes)
    }

    pub fn callee(&self, address: u64) -> Result<SymbolId, Fault> {
        match self.allocation(address) {
            Ok(Allocation { region: Region::Code(symbol), base, .. }) if *base == address => {
                Ok(*symbol)
            }
            _ => Err("the called value is not the address of a function".into()),
        }
    }

    #[inline]
    fn allocation(&self, address: u64) -> Result<&Allocation, Fault> {
        match self.slots.get(slot_of(address)).filter(|_| is_allocated(address)) {
            Some(found)
                if (found.base ^ address) >> OFFSET_BITS == 0 && found.region != Region::Freed =>
            {
                Ok(found)
            }
            Some(_) => Err("this address is out of bounds, or its memory has been freed".into()),
            None => Err(format!("the address {address:#x} is out of bounds")),
        }
    }

    #[inline]
    fn range(&self, address: u64, size: u64) -> Result<Range<usize>, Fault> {
        let allocation = self.allocation(address)?;
        let (offset, length) = (address - allocation.base, allocation.bytes.len() as u64);
        if offset.saturating_add(size) <= length {
            Ok(offset as usize..(offset + size) as usize)
        } else if let Region::Code(_) = allocation.region {
            Err("this address is out of bounds, or names data that the program does not define"
                .into())
        } else if offset >> (OFFSET_BITS - 1) == 1 {
            Err("out of bounds: this address is before the start of its allocation".into())
        } else {
            Err(format!("out of bounds: {size} bytes at offset {offset} of {length} allocated"))
        }
    }

    #[inline]
    pub fn load(&self, address: u64, size: u32) -> Result<u64, Fault> {
        let mut word = [0; 8];
        match &self.flat_pages {
            Some(pages) => {
                for (n, byte) in (0..size.into()).zip(&mut word) {
                    let at = flat_position(address, n, self.flat_bytes_per_address);
                    *byte = pages.get(&(at / PAGE)).map_or(0, |page| page[(at % PAGE) as usize]);
                }
            }
            _ => word[..size as usize].copy_from_slice(self.bytes(address, size.into())?),
        }
        Ok(u64::from_le_bytes(word))
    }

    #[inline]
    pub fn store(&mut self, address: u64, size: u32, value: u64) -> Result<(), Fault> {
        self.write(address, &value.to_le_bytes()[..size as usize])
    }

    /// Part of one allocation.
    #[inline]
    pub fn bytes(&self, address: u64, size: u64) -> Result<&[u8], Fault> {
        let range = self.range(address, size)?;
        let Allocation { bytes, unwritten, .. } = &self.slots[slot_of(address)];
        if unwritten.get(range.start / 8).is_some_and(|bits| bits >> (range.start % 8) & 1 == 1) {
            return Err("nothing has been stored at this address".into());
        }
        Ok(&bytes[range])
    }

    #[inline]
    pub fn bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], Fault> {
        let range = self.range(address, size)?;
        let Allocation { bytes, unwritten, .. } = &mut self.slots[slot_of(address)];
        if let Some(bits) = unwritten.get_mut(range.start / 8) {
            *bits &= !(1 << (range.start % 8));
        }
        Ok(&mut bytes[range])
    }

    #[inline]
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        let Some(pages) = self.flat_pages.as_mut() else {
            self.bytes_mut(address, bytes.len() as u64)?.copy_from_slice(bytes);
            return Ok(());
        };
        let before = pages.len();
        for (n, byte) in (0..).zip(bytes) {
            let at = flat_position(address, n, self.flat_bytes_per_address);
            pages.entry(at / PAGE).or_insert([0; PAGE as usize])[(at % PAGE) as usize] = *byte;
        }
        let added = (pages.len() - before) as u64;
        self.charge(added * (PAGE + OVERHEAD))
    }

    /// The bytes up to the first zero, or the first `most` of them.
    pub fn c_string(&self, address: u64, most: usize) -> Result<Vec<u8>, Fault> {
        let bytes = (0..most as u64).map(|n| Ok(self.load(address.wrapping_add(n), 1)? as u8));
        bytes.take_while(|byte| *byte != Ok(0)).collect()
    }
}
