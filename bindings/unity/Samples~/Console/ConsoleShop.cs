using System;
using Townsfolk;

// The wrapper without Unity. The first run buys a sword, and the next asks the smith about it.
static class ConsoleShop
{
    static int Main(string[] arguments)
    {
        if (arguments.Length != 2)
        {
            Console.Error.WriteLine("usage: shop BUNDLE SAVE");
            return 1;
        }
        using (Engine engine = Engine.Start(arguments[0]))
        using (Npc smith = engine.Open("blacksmith", arguments[1], "Rowan"))
        {
            smith.AskBeforeDeals(true).Wait();
            if (smith.Ledger().Wait().Items.Count > 0)
            {
                Say(smith, "What did I buy from you?");
            }
            else
            {
                smith.SetPurse(75).Wait();
                Say(smith, "I want an axe.");
                Say(smith, "Then I want to buy a sword.");
                Say(smith, "Deal.");
            }
            smith.EndTalk().Wait();
        }
        return 0;
    }

    static void Say(Npc smith, string line)
    {
        Console.WriteLine($"Rowan: {line}");
        using (Turn turn = smith.Say(line))
        {
            while (!turn.IsOver)
            {
                // A game polls with no wait, once a frame.
                if (!turn.Poll(out RequestEvent next, 100)) continue;
                Json trade = next.Data["trade"];
                // This game keeps axes for a later chapter.
                if (next.Kind == EventKind.Proposal) turn.Decide(trade["item"].Text != "axe");
                if (next.Kind == EventKind.Trade && trade["outcome"].Text == "done")
                    Console.WriteLine($"[bought: {trade["item"].Text}; purse: {trade["purse"].Number}]");
                if (next.Kind == EventKind.Sentence) Console.WriteLine($"Brenna: {next.Text}");
            }
            string memory = turn.Wait()["recalled"][0]["text"].Text;
            if (memory != null) Console.WriteLine($"[recalled: {memory}]");
        }
    }
}
