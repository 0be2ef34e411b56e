// SPDX-License-Identifier: GPL-2.0
//! Names and types of Rust. Samples before and after they are set.
#![allow(dead_code)]

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString};
use std::mem::size_of;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

extern "C" {
    fn mmap(at: usize, size: usize, prot: i32, flags: i32, fd: i32, offset: isize) -> *mut u8;
    fn madvise(at: *mut u8, size: usize, advice: i32) -> i32;
}

#[derive(Clone, Copy)]
enum Stage {
    Idle,
    Parse,
}

enum Job {
    Sleep,
    Stop,
    Fetch(String),
}

/// Its members have the names that those of the wrappers have.
struct Request {
    value: u32,
    data: i8,
    state: u16,
    path: String,
}

struct Tenant(u32);

thread_local! {
    static ID: Cell<u64> = const { Cell::new(0) };
    static LAZY: Cell<i16> = Cell::new(5);
    static STAGE: Cell<Stage> = const { Cell::new(Stage::Idle) };
    static LOAD: Cell<f32> = const { Cell::new(0.0) };
    static ROUTE: RefCell<String> = RefCell::new(String::new());
    static METHOD: Cell<&'static str> = const { Cell::new("") };
    static RETRY: Cell<Option<u8>> = const { Cell::new(None) };
    static ARC: RefCell<Option<Arc<Request>>> = const { RefCell::new(None) };
    static RC: RefCell<Option<Rc<Request>>> = const { RefCell::new(None) };
    static BOXED: RefCell<Option<Box<Request>>> = const { RefCell::new(None) };
    static NAME: RefCell<Option<Arc<str>>> = const { RefCell::new(None) };
    static USER: RefCell<Option<String>> = const { RefCell::new(None) };
    static LENT: RefCell<Cow<'static, str>> = const { RefCell::new(Cow::Borrowed("")) };
    static OWNED: RefCell<Cow<'static, str>> = const { RefCell::new(Cow::Borrowed("")) };
    static HOST: RefCell<Option<CString>> = const { RefCell::new(None) };
    static ZONE: Cell<Option<&'static CStr>> = const { Cell::new(None) };
    static JOB: RefCell<Job> = const { RefCell::new(Job::Stop) };
    static SIZES: RefCell<Vec<u16>> = const { RefCell::new(Vec::new()) };
    static PAIR: RefCell<(Tenant, i64)> = const { RefCell::new((Tenant(0), 0)) };
}

mod stats {
    pub static OPEN: super::AtomicI32 = super::AtomicI32::new(0);
}

static BUSY: AtomicBool = AtomicBool::new(false);
static LOCKED: Mutex<u32> = Mutex::new(0);

/// Hides a value from the optimizer.
fn opaque<T>(value: T) -> T {
    let copy = unsafe { std::ptr::read_volatile(&value) };
    std::mem::forget(value);
    copy
}

fn request(value: u32) -> Request {
    Request { value, data: -2, state: 3, path: "/cart".into() }
}

/// As in mark.h.
#[inline(never)]
fn mark(page: *mut u8) {
    unsafe {
        madvise(page, 1, 4);
        page.write_volatile(1);
        madvise(page, 0, 0);
    }
}

fn main() {
    let page = unsafe { mmap(0x20000000, 1, 3, 0x22, -1, 0) };

    mark(page);
    ID.with(|v| v.set(opaque(42)));
    LAZY.with(|v| v.set(opaque(-6)));
    STAGE.with(|v| v.set(opaque(Stage::Parse)));
    LOAD.with(|v| v.set(opaque(0.3)));
    ROUTE.with(|v| {
        *v.borrow_mut() = opaque("/pay SECRET".into());
        v.borrow_mut().truncate(4);
    });
    METHOD.with(|v| v.set(&Box::leak(opaque("GET SECRET".to_string()).into_boxed_str())[..3]));
    RETRY.with(|v| v.set(opaque(Some(0))));
    ARC.with(|v| *v.borrow_mut() = opaque(Some(Arc::new(request(7)))));
    RC.with(|v| *v.borrow_mut() = opaque(Some(Rc::new(request(8)))));
    BOXED.with(|v| *v.borrow_mut() = opaque(Some(Box::new(request(9)))));
    NAME.with(|v| *v.borrow_mut() = opaque(Some("shop".into())));
    USER.with(|v| *v.borrow_mut() = opaque(Some("ann".into())));
    LENT.with(|v| *v.borrow_mut() = opaque(METHOD.with(Cell::get).into()));
    OWNED.with(|v| *v.borrow_mut() = opaque("mine".to_string().into()));
    HOST.with(|v| *v.borrow_mut() = opaque(CString::new("db").ok()));
    ZONE.with(|v| v.set(opaque(Some(Box::leak(CString::new("eu").unwrap().into_boxed_c_str())))));
    JOB.with(|v| *v.borrow_mut() = opaque(Job::Fetch("url".into())));
    SIZES.with(|v| *v.borrow_mut() = opaque(vec![10, 11]));
    PAIR.with(|v| *v.borrow_mut() = opaque((Tenant(12), -13)));
    stats::OPEN.store(opaque(-14), SeqCst);
    BUSY.store(opaque(true), SeqCst);
    *LOCKED.lock().unwrap() = opaque(15);
    mark(page);

    opaque((ID.with(Cell::get), LAZY.with(Cell::get), STAGE.with(Cell::get)));
    opaque((LOAD.with(Cell::get), METHOD.with(Cell::get), RETRY.with(Cell::get)));
    opaque(PAIR.with(|v| (v.borrow().0.0, v.borrow().1)));
    opaque((stats::OPEN.load(SeqCst), BUSY.load(SeqCst), ZONE.with(Cell::get)));
    if size_of::<Cow<str>>() > size_of::<String>() {
        println!("Cow has a tag");
    }
}
