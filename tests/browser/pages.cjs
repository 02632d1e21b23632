// Chromium tests for the HTML pages that the integration tests write to the working directory.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { appendFileSync } = require("node:fs");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const PHONE_OPTIONS = { viewport: { width: 390, height: 800 } };
const OPEN_DIALOG = "dialog[open]";
let browser;

before(async () => {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
});
after(() => browser.close());

async function openPage(file, options = {}) {
  const page = await browser.newPage(options);
  page.on("pageerror", (error) => assert.fail(error));
  await page.goto(pathToFileURL(file).href);
  return page;
}

// Appends a label or message to the file that tests/it/html_pages.rs compares with its snapshot.
const recordText = (text) => appendFileSync("page-text.txt", `${text}\n`);
const getSectionTitle = (page, id) => page.locator(`#${id} h2`).first().innerText();
const getStudentLink = (page, name) => page.locator(".students a", { hasText: name });
const listStudentNames = (page) => page.locator(".students a").allInnerTexts();
const getFocusedText = (page) => page.evaluate(() => document.activeElement.textContent);
const getPrintedText = async (page) => {
  const input = await page.pdf({ format: "A4" });
  return execFileSync("pdftotext", ["-layout", "-", "-"], { input }).toString();
};

async function assertOnScreen(locator) {
  const { x, y, width, height } = await locator.first().boundingBox();
  const isInside = x >= 0 && y >= 0 && x + width <= 390 && y + height <= 800;
  assert.ok(isInside, `${locator} is at ${[x, y, width, height]}`);
}

async function assertFitsWidth(locator) {
  assert.ok(await locator.evaluate((element) => element.scrollWidth <= element.clientWidth), `${locator}`);
}

test("shows the statistics, and sorts and filters the student table", async () => {
  const page = await openPage("class.html");
  const overview = await page.innerText("#overview");
  assert.match(overview, /\b52\D+60\b/);
  recordText(overview);
  assert.deepEqual(await page.locator(".spread b").allInnerTexts(), "4,0,0,4,0,0,52".split(","));
  const scores = (await page.locator(".points").allInnerTexts()).map(Number);
  assert.deepEqual(scores, scores.toSorted((a, b) => a - b));
  assert.match(await page.innerText("#mistakes"), /student01/);
  await page.selectOption("select", "highest");
  assert.match((await listStudentNames(page))[0], /^wolfe/);
  await page.fill("input", "ENT5");
  assert.equal((await listStudentNames(page)).length, 8);
});

test("case dialog shows the maze and links to each failure", async () => {
  const page = await openPage("class.html");
  await page.locator("#cases a", { hasText: "001" }).click();
  assert.ok(await page.isVisible(`${OPEN_DIALOG} .figure svg`));
  const text = await page.innerText(OPEN_DIALOG);
  assert.ok(text.includes("student01") && !text.includes("student03"), text);
  await page.click(`${OPEN_DIALOG} a:text("student02")`);
  recordText(await page.innerText(".failure[open]"));
  assert.ok(await page.isVisible(".failure[open] svg"));
  assert.doesNotMatch(await getPrintedText(page), /student01/);
});

test("escapes markup in submissions", async () => {
  const page = await openPage("class.html");
  await getStudentLink(page, "<img").click();
  assert.match(await page.innerText(OPEN_DIALOG), /<\/pre><\/dialog><script>/);
  recordText(await page.title());
  assert.equal(await page.locator("script, img, link").count(), 1);
});

test("supports keyboard navigation, and restores focus and scroll position", async () => {
  const page = await openPage("class.html");
  const targetName = (await listStudentNames(page))[13];
  const studentsTitle = await getSectionTitle(page, "students");
  while ((await getFocusedText(page)) !== studentsTitle) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  for (let i = 0; i < 2 + 14; i++) await page.keyboard.press("Tab");
  assert.equal(await getFocusedText(page), targetName);
  for (const closeKey of ["Escape", "Enter"]) {
    const scrollTop = await page.evaluate(() => scrollY);
    await page.keyboard.press("Enter");
    assert.equal(await page.innerText(`${OPEN_DIALOG} h2`), targetName);
    await page.keyboard.press(closeKey);
    assert.equal(await page.locator(OPEN_DIALOG).count(), 0);
    assert.deepEqual([await getFocusedText(page), await page.evaluate(() => scrollY)], [targetName, scrollTop]);
  }
  await page.keyboard.press("End");
  assert.match(await getFocusedText(page), /^wolfe/);
});

test("does not overflow a phone viewport", async () => {
  const page = await openPage("class.html", PHONE_OPTIONS);
  await assertFitsWidth(page.locator("html"));
  for (const name of ["wolfe", "wide", "student02"]) {
    await page.keyboard.press("Escape");
    await getStudentLink(page, name).click();
    await assertOnScreen(page.locator(`${OPEN_DIALOG} button`));
    await assertFitsWidth(page.locator(OPEN_DIALOG));
  }
  await assertOnScreen(page.locator(`${OPEN_DIALOG} .figure svg`));
  for (const file of ["student02.c.html", "wide.c.html"]) {
    await page.goto(pathToFileURL(`feedback/${file}`).href);
    await assertFitsWidth(page.locator("html"));
  }
});

test("compiler output is neither wrapped on screen nor clipped in print", async () => {
  const page = await openPage("feedback/wide.c.html", PHONE_OPTIONS);
  const code = page.locator("pre", { hasText: "^" }).first();
  const lineCount = await code.evaluate((pre) => {
    const { lineHeight, paddingTop } = getComputedStyle(pre);
    return Math.round((pre.clientHeight - 2 * parseFloat(paddingTop)) / parseFloat(lineHeight));
  });
  assert.equal(lineCount, (await code.innerText()).split("\n").length);
  assert.match(await getPrintedText(page), /return missing; }/);
});

test("prints every student, or only the open dialog", async () => {
  const page = await openPage("class.html");
  const [studentsTitle, mistakesTitle] = await Promise.all(["students", "mistakes"].map((id) => getSectionTitle(page, id)));
  recordText(`${studentsTitle}\n${mistakesTitle}`);
  const table = (await getPrintedText(page)).split(studentsTitle)[1].split(mistakesTitle)[0];
  assert.equal(new Set(table.match(/student\d\d/g)).size, 57);
  await getStudentLink(page, "student02").click();
  const dialogText = await getPrintedText(page);
  assert.deepEqual([...new Set(dialogText.match(/student\d\d/g))], ["student02"]);
  const summary = await page.locator(`${OPEN_DIALOG} p`, { hasText: /\bWA\b/ }).first().innerText();
  recordText(summary);
  assert.ok(dialogText.replace(/\s+/g, "").includes(summary.replace(/\s+/g, "")), dialogText);
});

test("verdict bar opens the clicked failure, or the note on omitted details", async () => {
  const page = await openPage("many.html");
  const verdictBar = page.locator(".students .strip");
  const { width } = await verdictBar.boundingBox();
  await verdictBar.click({ position: { x: width / 2, y: 5 } });
  assert.match(await getFocusedText(page), /WA 10[234]$/);
  await page.keyboard.press("Escape");
  await verdictBar.click({ position: { x: width - 3, y: 5 } });
  assert.match(await getFocusedText(page), /\b200\b.*201 \(WA\)/);
  recordText(await getFocusedText(page));
});

test("stress report shows counterexamples without JavaScript", async () => {
  const page = await openPage("stress.html", { javaScriptEnabled: false });
  recordText((await page.innerText("#mistakes")).split("\n").find((line) => line.startsWith("WA")));
  await getStudentLink(page, "student04").click();
  assert.ok(await page.locator("dialog:target .fault svg").first().isVisible());
});
