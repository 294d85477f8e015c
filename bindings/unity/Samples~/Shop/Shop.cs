using System.IO;
using Townsfolk;
using UnityEngine;

/// <summary>Add this to an empty object and press Play. The smith remembers it all on the next run.</summary>
[RequireComponent(typeof(TownsfolkEngine), typeof(TownsfolkNpc))]
public sealed class Shop : MonoBehaviour
{
    TownsfolkNpc smith;
    string status = "", talk = "", line = "I want to buy a sword.";

    void Awake()
    {
        smith = GetComponent<TownsfolkNpc>();
        smith.engine = GetComponent<TownsfolkEngine>();
        smith.engine.progressed.AddListener((task, share) => status = $"{task} {share:P0}");
        smith.engine.loaded.AddListener(ShowPurse);
        smith.opened.AddListener((npcName, greeting) => talk = $"{npcName}: {greeting}");
        smith.textAdded.AddListener(text => talk += text);
        smith.replied.AddListener(reply => ShowPurse());
        smith.failed.AddListener(message => status = message);
        // This game keeps axes for a later chapter.
        smith.Veto = trade => trade["item"].Text == "axe";
    }

    void ShowPurse() =>
        smith.Ask(npc => npc.Counter(), counter => status = $"{counter["purse"].Number} {counter["currency"].Text}");

    void OnGUI()
    {
        string slot = Path.Combine(Application.persistentDataPath, "slot.db");
        GUILayout.Label(status);
        GUILayout.Label(talk);
        string typed = GUILayout.TextField(line);
        if (typed != line) smith.Typing(line = typed);
        if (GUILayout.Button("Say"))
        {
            talk += $"\nYou: {line}\n";
            smith.Cancel();
            smith.Say(line);
        }
        if (GUILayout.Button("Save")) smith.Ask(npc => npc.Snapshot(slot));
        if (GUILayout.Button("Load")) smith.Ask(npc => npc.Restore(slot), done => ShowPurse());
    }
}
