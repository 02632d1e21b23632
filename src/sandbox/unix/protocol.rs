//! The messages between a worker and its launcher.
//!
//! Stdin and stdout data pass through two shared files instead, so large data never increases the launcher's memory.

use std::io::{self, BufReader, ErrorKind, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::executor::{Activity, RunReport};
use crate::{Limits, Program};

#[derive(Serialize, Deserialize)]
pub struct Request {
    /// The index in the launcher's cache of prepared programs.
    pub slot: usize,
    /// Sent only if `slot` does not contain the program yet.
    pub program: Option<Program>,
    pub args: Vec<String>,
    pub limits: Limits,
    pub mode: Mode,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    /// Stdin and stdout are the two shared files.
    Files,
    /// Like `Files`, with stderr redirected to stdout.
    Merged,
    /// Stdin and stdout are pipes, which are sent after the request.
    Pipes,
    /// Like `Files`, and the program is a driver.
    Warm,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Sent at each poll in `Mode::Pipes`. The worker responds with the limit to kill the program for, if any.
    Polled(Activity),
    Finished(LauncherResult),
    /// The driver could not serve this run.
    Declined,
    /// An internal error.
    Failed(String),
}

#[derive(Serialize, Deserialize)]
pub struct LauncherResult {
    /// `report.run.stdout` is empty; the worker reads it from the shared file.
    pub report: RunReport,
    pub output_bytes: u64,
}

pub struct Channel(BufReader<UnixStream>);

impl Channel {
    pub fn new(socket: UnixStream) -> Self {
        Self(BufReader::new(socket))
    }

    pub fn socket(&self) -> &UnixStream {
        self.0.get_ref()
    }

    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut frame = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
        let frame_size = frame.len() as u32 - 4;
        frame[..4].copy_from_slice(&frame_size.to_le_bytes());
        self.socket().write_all(&frame)
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        if self.0.buffer().is_empty() {
            // A blocking read wakes spuriously when the peer reads. If `poll` fails, the read blocks instead.
            let _ = poll(&mut [PollFd::new(self.socket(), PollFlags::IN)], None);
        }
        let mut frame_size = [0; 4];
        self.0.read_exact(&mut frame_size)?;
        let mut frame = vec![0; u32::from_le_bytes(frame_size) as usize];
        self.0.read_exact(&mut frame)?;
        postcard::from_bytes(&frame).map_err(io::Error::other)
    }

    /// Waits until the peer requests `fds`, because a buffered read would discard them.
    pub fn send_fds(&mut self, fds: [BorrowedFd; 2]) -> io::Result<()> {
        self.receive::<()>()?;
        let mut buffer = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
        let mut ancillary = SendAncillaryBuffer::new(&mut buffer);
        ancillary.push(SendAncillaryMessage::ScmRights(&fds));
        sendmsg(self.socket(), &[IoSlice::new(&[0])], &mut ancillary, SendFlags::empty())?;
        Ok(())
    }

    pub fn receive_fds(&mut self) -> io::Result<[OwnedFd; 2]> {
        self.send(&())?;
        let mut buffer = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
        let mut ancillary = RecvAncillaryBuffer::new(&mut buffer);
        recvmsg(self.socket(), &mut [IoSliceMut::new(&mut [0])], &mut ancillary, RecvFlags::empty())?;
        let fds = match ancillary.drain().next() {
            Some(RecvAncillaryMessage::ScmRights(fds)) => fds.collect(),
            _ => Vec::new(),
        };
        fds.try_into().map_err(|_| ErrorKind::UnexpectedEof.into())
    }
}
