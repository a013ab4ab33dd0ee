//! `--remote-debugging-pipe`: messages that end in NUL, over a pair of pipes which only we hold.

use std::io;

use futures::{SinkExt, StreamExt};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::process::{Child, Command};
use tokio_util::codec::{AnyDelimiterCodec, FramedWrite};

use super::Transport;

#[cfg(unix)]
pub fn spawn(mut command: Command) -> io::Result<(Child, Transport)> {
    use command_fds::{CommandFdExt, FdMapping};
    use tokio::net::unix::pipe::{Receiver, Sender};

    let ((its_input, our_output), (our_input, its_output)) = (io::pipe()?, io::pipe()?);
    let ends = vec![
        FdMapping { parent_fd: its_input.into(), child_fd: 3 },
        FdMapping { parent_fd: its_output.into(), child_fd: 4 },
    ];
    command.as_std_mut().fd_mappings(ends).map_err(io::Error::other)?;
    let transport = framed(Receiver::from_owned_fd(our_input.into())?, Sender::from_owned_fd(our_output.into())?);
    Ok((command.spawn()?, transport))
}

#[cfg(windows)]
pub fn spawn(mut command: Command) -> io::Result<(Child, Transport)> {
    use std::os::windows::io::{AsRawHandle, OwnedHandle};

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    let ((its_input, our_output), (our_input, its_output)) = (io::pipe()?, io::pipe()?);
    let ends = [its_input.as_raw_handle(), its_output.as_raw_handle()];
    for end in ends {
        // SAFETY: the handle is open, as its pipe lives until this function returns.
        if unsafe { SetHandleInformation(end, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    command.arg(format!("--remote-debugging-io-pipes={},{}", ends[0] as usize, ends[1] as usize));
    let file = |end: OwnedHandle| tokio::fs::File::from_std(end.into());
    Ok((command.spawn()?, framed(file(our_input.into()), file(our_output.into()))))
}

fn framed(input: impl AsyncRead + Send + Unpin + 'static, output: impl AsyncWrite + Send + 'static) -> Transport {
    let messages = BufReader::with_capacity(64 << 10, input).split(0);
    let incoming = futures::stream::unfold(messages, |mut messages| async {
        let bytes = messages.next_segment().await.ok()??;
        Some((String::from_utf8_lossy(&bytes).into_owned(), messages))
    });
    let outgoing = FramedWrite::new(output, AnyDelimiterCodec::new(vec![0], vec![0]));
    Transport {
        outgoing: Box::pin(SinkExt::<String>::sink_map_err(outgoing, io::Error::other)),
        incoming: incoming.boxed(),
    }
}
