const vscode = require("vscode");

exports.activate = () => {
  vscode.commands.registerCommand("consumer.chat", async () => {
    const api = await vscode.extensions.getExtension("titled.titled").activate();
    const titled = await api.connect({ maxWords: 3 });
    titled.on("change", ({ title }) => vscode.window.setStatusBarMessage(`Chat: ${title.title}`));
    await titled.register({
      id: "consumer",
      automatic: "first-prompt",
      generate: ({ messages }) => ({
        title: "Named elsewhere entirely today",
        messageSeqs: [messages[0].seq],
      }),
    });
    await titled.append("chat", [{ role: "user", content: "Explain the borrow checker" }]);
  });
};
