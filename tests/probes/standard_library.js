// Calls commonly used Node.js APIs, and prints "done" if all succeed.
const fs = require("fs");
const os = require("os");
const { Worker } = require("worker_threads");

const directory = fs.mkdtempSync(`${os.tmpdir()}/a`);
require("crypto").randomBytes(1);
process.memoryUsage();
process.cpuUsage();
new Date().toLocaleString();

new Worker("", { eval: true }).on("exit", async () => {
  await fs.promises.writeFile(`${directory}/file`, "done");
  const text = await fs.promises.readFile(`${directory}/file`, "utf8");
  fs.rmSync(directory, { recursive: true });
  setTimeout(() => console.log(text), 1);
});
