//! Keys, certificates and signatures, which Node.js and OpenSSL make anew for each test.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

/// An https server whose certificate nobody trusts.
pub struct SelfSigned {
    server: Child,
    pub port: String,
}

impl SelfSigned {
    pub fn start() -> Self {
        let script = "const pem = child_process.execSync('openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout -', { stdio: 'pipe' });
            https.createServer({ key: pem, cert: pem }, (_, response) => response.end())
              .listen(0, '127.0.0.1', function () { console.log(`${this.address().port}`) })";
        let mut server = Command::new("node").args(["-e", script]).stdout(Stdio::piped()).spawn().unwrap();
        let port = BufReader::new(server.stdout.take().unwrap()).lines().next().expect("a port").unwrap();
        Self { server, port }
    }
}

impl Drop for SelfSigned {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// A public key for `--origin-trial-public-key`, and a token for each payload.
pub fn sign_trial_tokens(payloads: &[Value]) -> (String, Vec<String>) {
    let script = "const { generateKeyPairSync, sign } = require('crypto');
        const { publicKey, privateKey } = generateKeyPairSync('ed25519');
        const tokens = JSON.parse(process.argv[1]).map((payload) => {
          const [version, length, json] = [Buffer.of(3), Buffer.alloc(4), Buffer.from(JSON.stringify(payload))];
          length.writeUInt32BE(json.length);
          return Buffer.concat([version, sign(null, Buffer.concat([version, length, json]), privateKey), length, json]).toString('base64');
        });
        console.log(JSON.stringify([publicKey.export({ type: 'spki', format: 'der' }).subarray(-32).toString('base64'), tokens]))";
    let output = Command::new("node").args(["-e", script, &Value::from(payloads).to_string()]).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}
