// Takes files from the clipboard, from drops of files and directories, and from the file chooser.

import * as api from "./api.js";
import { getElement, showToast } from "./dom.js";
import { formatCount } from "./format.js";
import { addFiles } from "./uploads.js";

const callWithCallback = (object, method) => new Promise((resolve, reject) => object[method](resolve, reject));

/** Returns the files under the FileSystemEntry `entry`, named by their paths. Hidden ones are skipped. */
async function listDirectoryFiles(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [new File([await callWithCallback(entry, "file")], entry.fullPath.slice(1))];
  const [reader, children] = [entry.createReader(), []];
  for (let batch; (batch = await callWithCallback(reader, "readEntries")).length; ) children.push(...batch);
  children.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  return (await Promise.all(children.map(listDirectoryFiles))).flat();
}

async function readDirectory(entry) {
  const [files, extensions] = await Promise.all([listDirectoryFiles(entry), api.fetchExtensions()]);
  const supported = files.filter(({ name }) => extensions.some((extension) => name.toLowerCase().endsWith(extension)));
  const skipped = `${formatCount(files.length - supported.length, "file")} of other types`;
  if (!supported.length) showToast(`${entry.name} contains no images or documents`, { isError: true });
  else if (supported.length < files.length) showToast(`Skipped ${skipped} in ${entry.name}`, { isLong: true });
  return supported;
}

/** The items of `dataTransfer` are valid only until the first `await`. */
async function listTransferredFiles(dataTransfer) {
  const transferred = [...dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? readDirectory(entry) : item.getAsFile();
  });
  return (await Promise.all(transferred)).flat();
}

addEventListener("paste", ({ clipboardData, target }) => {
  if (target.closest?.("input, textarea") && clipboardData.types.includes("text/plain")) return;
  if (clipboardData.files.length) addFiles([...clipboardData.files]);
  else showToast("The clipboard contains no image", { isError: true });
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.toggle("drag-over", event.dataTransfer.types.includes("Files"));
});
addEventListener("dragleave", () => document.body.classList.remove("drag-over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("drag-over");
  addFiles(listTransferredFiles(event.dataTransfer));
});

getElement("add-files").onclick = getElement("choose-files").onclick = () => getElement("file-input").click();
getElement("file-input").onchange = ({ target }) => {
  addFiles([...target.files]);
  target.value = "";
};
getElement("example").onclick = async () => addFiles([new File([await (await fetch("example.png")).blob()], "example.png")]);
