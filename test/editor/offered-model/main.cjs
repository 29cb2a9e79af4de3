const { lm } = require('vscode');

/** Gives the editor one model of its own, for the seat picker to list. */
exports.activate = () => {
  const model = { id: 'small', name: 'Offered Small', family: 'small', version: '1', capabilities: {} };
  lm.registerLanguageModelChatProvider('offered', {
    provideLanguageModelChatInformation: () => [{ ...model, maxInputTokens: 100_000, maxOutputTokens: 4000 }],
    provideLanguageModelChatResponse: async () => {},
    provideTokenCount: async () => 1,
  });
};
