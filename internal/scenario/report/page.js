"use strict";

const rowsAtATime = 50;

// A call matches if it has every word of the filter, and none of those that begin with a minus.
function matcher(filter) {
  const words = filter.toLowerCase().split(/\s+/).filter(word => word && word !== "-");
  return call => words.every(word => word[0] === "-" ? !call.text.includes(word.slice(1)) : call.text.includes(word));
}

function rowOf(call) {
  const row = document.createElement("tr");
  row.className = call.flags;
  for (const text of call.cells) row.insertCell().textContent = text;
  return row;
}

function showJournal(journal) {
  const [input, count, earlier, later, body, data] =
    ["input", "output", ".earlier", ".later", "tbody", "script"].map(selector => journal.querySelector(selector));
  const calls = JSON.parse(data.textContent).map(([flags, ...cells]) =>
    ({flags, cells, text: [flags.replace(/\w+/g, "is:$&"), ...cells].join(" ").toLowerCase()}));
  let matches, end;

  function show(until) {
    end = Math.min(Math.max(until, rowsAtATime), matches.length);
    const start = Math.max(end - rowsAtATime, 0);
    body.replaceChildren(...matches.slice(start, end).map(rowOf));
    count.textContent = `${matches.length} of ${calls.length} match` + (matches.length > rowsAtATime ? `; ${start + 1} to ${end} shown` : "");
    earlier.disabled = start === 0;
    later.disabled = end === matches.length;
  }
  // The calls that led up to the verdict come first.
  function filter() {
    matches = calls.filter(matcher(input.value));
    show(matches.findLastIndex(call => !call.flags.includes("late")) + 1);
  }
  input.addEventListener("input", filter);
  earlier.addEventListener("click", () => show(end - rowsAtATime));
  later.addEventListener("click", () => show(end + rowsAtATime));
  input.value = new URLSearchParams(location.hash.slice(1)).get("filter") ?? "";
  filter();
}

document.querySelectorAll(".journal").forEach(showJournal);
