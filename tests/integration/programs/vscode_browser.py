"""Usage: vscode_browser.py URL FILE SCREENSHOT COMMAND

Opens FILE in the VS Code at URL, types COMMAND into its terminal, and prints what that shows.
"""

import json
import shutil
import sys
from pathlib import PurePosixPath
from urllib.parse import urlencode, urlsplit

from selenium.webdriver import ActionChains, Chrome, ChromeOptions, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 120
FLAGS = (
    "--headless",
    "--window-size=1000,720",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def start_browser() -> Chrome:
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS:
        options.add_argument(flag)
    return Chrome(service=Service(shutil.which("chromedriver")), options=options)


def text_of(browser: Chrome, selector: str) -> str:
    """One line for each element. They are read in one go, since VS Code keeps replacing them."""
    texts = browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)", selector
    )
    return "\n".join(text.replace("\xa0", " ").rstrip() for text in texts).strip()


def has_settled(browser: Chrome) -> bool:
    """Until then, the editor may take the focus from the terminal."""
    started = browser.execute_script("return performance.getEntriesByName('code/didStartWorkbench').length")
    return bool(started and text_of(browser, ".view-line"))


def terminal(browser: Chrome) -> str:
    return text_of(browser, ".xterm-rows > div")


def wait_for_prompt(browser: Chrome, count: int) -> None:
    def is_there(_: Chrome) -> bool:
        text = terminal(browser)
        return text.endswith("$") and text.count("alice@") == count

    WebDriverWait(browser, PATIENCE, 0.25).until(is_there, f"no prompt number {count}")


def main(url: str, file: str, screenshot: str, command: str) -> None:
    payload = [["openFile", f"vscode-remote://{urlsplit(url).netloc}{file}"]]
    query = urlencode({"folder": PurePosixPath(file).parent, "payload": json.dumps(payload)})
    with start_browser() as browser:
        try:
            browser.get(f"{url}&{query}")
            WebDriverWait(browser, PATIENCE, 0.25).until(has_settled, "the file did not open")
            ActionChains(browser).key_down(Keys.CONTROL).send_keys("`").key_up(Keys.CONTROL).perform()
            wait_for_prompt(browser, 1)
            browser.find_element(By.CSS_SELECTOR, ".xterm textarea").send_keys(command, Keys.ENTER)
            wait_for_prompt(browser, 2)
        finally:
            print(terminal(browser))
            browser.save_screenshot(screenshot)


main(*sys.argv[1:])
