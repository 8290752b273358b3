//! Works out what the approved changes pull in, behind the screen.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::Duration;

use super::drafts::Waker;
use crate::analysis::Analysis;
use crate::plan::ChangeId;
use crate::review::Verdict;

pub struct Pulls {
    patience: Duration,
    wake: Waker,
    /// Whether marks have changed since the work under way began.
    outdated: bool,
    under_way: Option<Receiver<HashMap<ChangeId, String>>>,
}

impl Pulls {
    pub fn new(patience: Duration, wake: Waker) -> Self {
        Self { patience, wake, outdated: true, under_way: None }
    }

    pub fn outdate(&mut self) {
        self.outdated = true;
    }

    pub fn update(&mut self, analysis: &mut Analysis) {
        match self.under_way.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return,
            Some(Ok(pulled)) => analysis.pulled = pulled,
            _ => {}
        }
        self.under_way = None;
        if !std::mem::take(&mut self.outdated) {
            return;
        }
        let (sender, answer) = mpsc::channel();
        let (findings, wake) = (Arc::clone(&analysis.findings), Arc::clone(&self.wake));
        let approved = analysis.with_verdict(Verdict::Approved);
        thread::spawn(move || {
            let pulled = findings.pulled_in_by(&approved);
            let _ = sender.send(pulled.map(|pulled| (pulled.id, pulled.because)).collect());
            wake();
        });
        match answer.recv_timeout(self.patience) {
            Ok(pulled) => analysis.pulled = pulled,
            Err(_) => self.under_way = Some(answer),
        }
    }
}
