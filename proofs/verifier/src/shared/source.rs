//! Reads the steps of a proof, parsing them inline or on a background thread.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use toughnut_cnf::{Formula, Input, Location, ReadError, ReadProgress};
use toughnut_formats::{
    Batch, Format, FratStep, Notation, ProofReader, Step, VeriPbStatement, XlrupStep,
};

use super::clausal_veripb::ClausalTranslator;
use super::context::CheckContext;
use super::stop_reason::{StepPosition, StopReason};
use super::timer::ProgressTimer;
use crate::{Phase, VeripbSymbols};

/// Maximum time to wait for a solver to close its end of the pipe after the empty clause.
const PIPE_CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// The format and notation (text or binary) of a proof.
#[derive(Clone, Copy)]
pub struct ProofEncoding {
    pub format: Format,
    pub is_autodetected: bool,
    pub notation: Notation,
}

impl ProofEncoding {
    fn from_reader(reader: &ProofReader) -> Self {
        Self {
            format: reader.format(),
            is_autodetected: reader.is_format_detected(),
            notation: reader.notation(),
        }
    }
}

pub struct ProofSource {
    pub name: String,
    pub encoding: ProofEncoding,
    /// The reader's warnings, available at the end of the input.
    pub warnings: Vec<String>,
    progress: ReadProgress,
    timer: ProgressTimer,
    parser: Parser,
    /// The batch that `peek_statements` read, which has not been consumed yet.
    peeked_batch: Option<Batch>,
    /// The number of steps in the batches before the first one of XLRUP.
    clausal_step_count: u64,
}

type OpenReader = Box<dyn FnOnce() -> Result<ProofReader, ReadError> + Send>;

enum Parser {
    Inline(Box<ProofReader>),
    Threaded {
        messages: Receiver<ParserMessage>,
        recycle_sender: Sender<Batch>,
        /// A message that was received early, while collecting a round.
        pending_message: Option<ParserMessage>,
    },
}

enum ParserMessage {
    Opened(ProofEncoding),
    Steps(Batch),
    Failed(ReadError),
    /// Holds the reader's warnings. Sent again if a step after the empty clause is malformed.
    Finished(Vec<String>),
}

impl ProofSource {
    pub fn open(
        input: Input,
        symbols: Option<Arc<VeripbSymbols>>,
        context: &CheckContext,
    ) -> Result<Self, StopReason> {
        const MIN_BYTES_FOR_THREAD: u64 = 1 << 14;
        let name = input.name().to_owned();
        let (progress, timer) = (input.progress(), context.timer.clone());
        let (format, notation) = (context.options.format, context.options.notation);
        let clause_count = context.formula.num_clauses() as u64;
        let ordinary_clause_count = context.input_formula.num_clauses() as u64;
        let open_reader = move |input| {
            let mut reader = ProofReader::with_expansion(
                input,
                format,
                notation,
                ordinary_clause_count,
                clause_count,
            )?;
            if let Some(symbols) = symbols {
                reader.set_symbols(symbols);
            }
            Ok::<_, ReadError>(reader)
        };
        let is_stream = progress.total_bytes().is_none();
        // Always parse a stream on a thread, because a blocking read cannot time out.
        let (open, needs_thread): (OpenReader, _) = if is_stream {
            (Box::new(|| open_reader(input)), true)
        } else {
            let reader = open_reader(input)?;
            // The threads that check a hinted proof also parse it, in `for_each_round`.
            let needs_thread = context.thread_count > 1
                && progress.total_bytes() >= Some(MIN_BYTES_FOR_THREAD)
                && !reader.can_read_in_parallel();
            (Box::new(|| Ok(reader)), needs_thread)
        };

        let (message_sender, messages) = mpsc::sync_channel(16);
        let (recycle_sender, recycle_receiver) = mpsc::channel();
        // Send `open` only after the spawn succeeds, so that it can run inline otherwise.
        let (input_sender, input_receiver) = mpsc::channel::<OpenReader>();
        let parse_proof = move || match input_receiver.recv().map(|open| open()) {
            Ok(Ok(reader)) => drop(send_steps(
                reader,
                &message_sender,
                &recycle_receiver,
                is_stream,
            )),
            Ok(Err(error)) => drop(message_sender.send(ParserMessage::Failed(error))),
            Err(_) => {}
        };
        let (encoding, parser) =
            if needs_thread && thread::Builder::new().spawn(parse_proof).is_ok() {
                input_sender
                    .send(open)
                    .map_err(|_| create_disconnected_error())?;
                let ParserMessage::Opened(encoding) = receive_message(&messages, &timer)? else {
                    return Err(create_disconnected_error());
                };
                (
                    encoding,
                    Parser::Threaded {
                        messages,
                        recycle_sender,
                        pending_message: None,
                    },
                )
            } else {
                let reader = open()?;
                (
                    ProofEncoding::from_reader(&reader),
                    Parser::Inline(Box::new(reader)),
                )
            };
        Ok(Self {
            name,
            encoding,
            warnings: Vec::new(),
            progress,
            timer,
            parser,
            peeked_batch: None,
            clausal_step_count: 0,
        })
    }

    /// Calls `visit` on each step, up to and including the first empty clause.
    #[inline]
    pub fn for_each_step(
        &mut self,
        formula: &Formula,
        mut visit: impl FnMut(Step, StepPosition) -> Result<(), StopReason>,
    ) -> Result<(), StopReason> {
        if self.encoding.format == Format::VeriPb {
            let mut translator = ClausalTranslator::new(formula, self.name.clone());
            return self.for_each_statement(|statement, position| {
                translator.translate_statement(statement, position, &mut visit)
            });
        }
        let (mut batch, mut step_count) = (Batch::new(), 0);
        while self.read_batch(&mut batch)? {
            visit_numbered(batch.steps(), &mut step_count, &mut visit)?;
        }
        Ok(())
    }

    /// Calls `visit` on the steps up to and including the first empty clause, in rounds of at most
    /// `max_batches`. `visit` also gets a function that parses the next round. Any of its threads
    /// may call that while they have nothing to check.
    pub fn for_each_round(
        &mut self,
        max_batches: usize,
        mut visit: impl FnMut(&[Batch], &(dyn Fn() + Sync)) -> Result<(), StopReason>,
    ) -> Result<(), StopReason> {
        let [mut current_batches, mut next_batches] =
            [(); 2].map(|()| Vec::from_iter((0..max_batches).map(|_| Batch::new())));
        let mut batch_count = 0;
        loop {
            let round = &current_batches[..batch_count];
            let visit_result;
            (batch_count, visit_result) = match &mut self.parser {
                Parser::Inline(reader) if max_batches > 1 => reader
                    .read_in_parallel(&mut next_batches, |parse_ahead| visit(round, parse_ahead)),
                _ => (0, visit(round, &|| ())),
            };
            visit_result?;
            let mut counted_batch_count = 0;
            if batch_count > 0 {
                std::mem::swap(&mut current_batches, &mut next_batches);
                self.report_progress()?;
            } else if self.read_batch(&mut current_batches[0])? {
                counted_batch_count = 1;
                batch_count = 1 + self.take_ready_batches(&mut current_batches[1..]);
            } else {
                return Ok(());
            }
            for batch in &current_batches[counted_batch_count..batch_count] {
                self.clausal_step_count += batch.step_count() as u64;
            }
        }
    }

    /// Fills `batches` from the parser thread without blocking, so no step waits for a slow solver.
    /// Returns the number of batches.
    fn take_ready_batches(&mut self, batches: &mut [Batch]) -> usize {
        let Parser::Threaded {
            messages,
            recycle_sender,
            pending_message,
        } = &mut self.parser
        else {
            return 0;
        };
        for (index, batch) in batches.iter_mut().enumerate() {
            match messages.try_recv() {
                Ok(ParserMessage::Steps(new_batch)) if !new_batch.is_xlrup() => {
                    _ = recycle_sender.send(std::mem::replace(batch, new_batch))
                }
                other => {
                    *pending_message = other.ok();
                    return index;
                }
            }
        }
        batches.len()
    }

    /// Calls `visit` on each step of a FRAT proof.
    #[inline]
    pub fn for_each_frat(
        &mut self,
        mut visit: impl FnMut(FratStep, StepPosition) -> Result<(), StopReason>,
    ) -> Result<(), StopReason> {
        let (mut batch, mut step_count) = (Batch::new(), 0);
        while self.read_batch(&mut batch)? {
            visit_numbered(batch.frat_steps(), &mut step_count, &mut visit)?;
        }
        Ok(())
    }

    /// Whether the clausal steps have ended because steps of XLRUP follow.
    pub fn has_pending_xlrup(&self) -> bool {
        self.peeked_batch.as_ref().is_some_and(Batch::is_xlrup)
    }

    /// Calls `visit` on each remaining step of an XLRUP proof.
    #[inline]
    pub fn for_each_xlrup(
        &mut self,
        mut visit: impl FnMut(XlrupStep, StepPosition) -> Result<(), StopReason>,
    ) -> Result<(), StopReason> {
        let (mut batch, mut step_count) = (Batch::new(), self.clausal_step_count);
        while self.read_any_batch(&mut batch)? {
            visit_numbered(batch.xlrup_steps(), &mut step_count, &mut visit)?;
        }
        Ok(())
    }

    /// Calls `visit` on each statement of a VeriPB proof.
    #[inline]
    pub fn for_each_statement(
        &mut self,
        mut visit: impl FnMut(VeriPbStatement, StepPosition) -> Result<(), StopReason>,
    ) -> Result<(), StopReason> {
        let (mut batch, mut step_count) = (Batch::new(), 0);
        while self.read_batch(&mut batch)? {
            visit_numbered(batch.statements.drain(..), &mut step_count, &mut visit)?;
        }
        Ok(())
    }

    /// Returns the first batch of statements of a VeriPB proof without consuming it.
    pub fn peek_statements(&mut self) -> Result<&[(VeriPbStatement, Location)], StopReason> {
        let mut batch = Batch::new();
        if !self.read_batch(&mut batch)? {
            return Err(StopReason::Unfinished);
        }
        Ok(&self.peeked_batch.insert(batch).statements)
    }

    /// Returns false at the end of the proof, and at a batch of XLRUP, which stays unread.
    fn read_batch(&mut self, batch: &mut Batch) -> Result<bool, StopReason> {
        let has_steps = self.read_any_batch(batch)?;
        if has_steps && batch.is_xlrup() {
            self.encoding.format = Format::Xlrup;
            self.peeked_batch = Some(std::mem::take(batch));
            return Ok(false);
        }
        self.clausal_step_count += batch.step_count() as u64;
        Ok(has_steps)
    }

    fn read_any_batch(&mut self, batch: &mut Batch) -> Result<bool, StopReason> {
        if let Some(peeked_batch) = self.peeked_batch.take() {
            *batch = peeked_batch;
            return Ok(true);
        }
        match &mut self.parser {
            Parser::Inline(reader) => {
                if !reader.read(batch)? {
                    self.warnings = reader.warnings();
                    let deadline = Instant::now() + get_grace_period(&self.timer);
                    self.warnings.extend(reader.check_trailing_steps(deadline));
                    return Ok(false);
                }
            }
            Parser::Threaded {
                messages,
                recycle_sender,
                pending_message,
            } => match pending_message
                .take()
                .map_or_else(|| receive_message(messages, &self.timer), Ok)?
            {
                // Recycling the batch fails harmlessly if the parser thread has exited.
                ParserMessage::Steps(new_batch) => {
                    _ = recycle_sender.send(std::mem::replace(batch, new_batch))
                }
                ParserMessage::Finished(warnings) => {
                    self.warnings = warnings;
                    // The verdict does not depend on this wait. It collects a warning about
                    // trailing steps, and prevents a broken pipe in the solver.
                    let deadline = Instant::now() + get_grace_period(&self.timer);
                    while let Ok(ParserMessage::Finished(warnings)) =
                        messages.recv_timeout(deadline.saturating_duration_since(Instant::now()))
                    {
                        self.warnings.extend(warnings);
                    }
                    return Ok(false);
                }
                ParserMessage::Failed(error) => return Err(error.into()),
                ParserMessage::Opened(_) => return Err(create_disconnected_error()),
            },
        }
        self.report_progress()?;
        Ok(true)
    }

    /// The length of the input, unless it is a stream.
    pub fn total_bytes(&self) -> Option<u64> {
        self.progress.total_bytes()
    }

    fn report_progress(&self) -> Result<(), StopReason> {
        let progress = &self.progress;
        (self.timer).report_progress(
            Phase::Reading,
            progress.bytes_read(),
            progress.total_bytes(),
        )
    }
}

/// Sends parsed batches to `message_sender`. Returns early if the receiver is dropped.
fn send_steps(
    mut reader: ProofReader,
    message_sender: &SyncSender<ParserMessage>,
    recycle_receiver: &Receiver<Batch>,
    is_stream: bool,
) -> Option<()> {
    message_sender
        .send(ParserMessage::Opened(ProofEncoding::from_reader(&reader)))
        .ok()?;
    loop {
        let mut batch = recycle_receiver.try_recv().unwrap_or_default();
        match reader.read(&mut batch) {
            Ok(true) => message_sender.send(ParserMessage::Steps(batch)).ok()?,
            Ok(false) => break,
            Err(error) => return message_sender.send(ParserMessage::Failed(error)).ok(),
        }
    }
    message_sender
        .send(ParserMessage::Finished(reader.warnings()))
        .ok()?;
    let deadline = Instant::now() + PIPE_CLOSE_TIMEOUT;
    if let Some(warning) = reader.check_trailing_steps(deadline) {
        _ = message_sender.send(ParserMessage::Finished(vec![warning]));
    }
    if is_stream {
        reader.drain(deadline);
    }
    Some(())
}

/// Calls `visit` on each of `steps` with its position. `step_count` counts the steps visited so far.
#[inline]
fn visit_numbered<T>(
    steps: impl Iterator<Item = (T, Location)>,
    step_count: &mut u64,
    visit: &mut impl FnMut(T, StepPosition) -> Result<(), StopReason>,
) -> Result<(), StopReason> {
    for (step, location) in steps {
        *step_count += 1;
        let step_number = *step_count;
        visit(
            step,
            StepPosition {
                step_number,
                location,
            },
        )?;
    }
    Ok(())
}

/// The time allowed for input after the empty clause, which must not use up the check's timeout.
fn get_grace_period(timer: &ProgressTimer) -> Duration {
    timer
        .remaining_time()
        .map_or(PIPE_CLOSE_TIMEOUT, |remaining_time| {
            PIPE_CLOSE_TIMEOUT.min(remaining_time / 2)
        })
}

fn receive_message(
    messages: &Receiver<ParserMessage>,
    timer: &ProgressTimer,
) -> Result<ParserMessage, StopReason> {
    let message = match timer.remaining_time() {
        Some(remaining_time) => messages.recv_timeout(remaining_time),
        None => messages.recv().map_err(RecvTimeoutError::from),
    };
    match message {
        Ok(ParserMessage::Failed(error)) => Err(error.into()),
        Ok(message) => Ok(message),
        Err(RecvTimeoutError::Timeout) => Err(StopReason::TimedOut),
        Err(RecvTimeoutError::Disconnected) => Err(create_disconnected_error()),
    }
}

fn create_disconnected_error() -> StopReason {
    StopReason::internal("the parser thread exited unexpectedly")
}
